import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { WorkQueues } from '../base/work-queue.ts'
import { removeAll } from '../workspace/worktrees/disk.ts'
import { retire } from '../workspace/worktrees/remove.ts'
import { SCRATCH, Site, worktreesFolder } from '../workspace/worktrees/site.ts'

/** The worktrees of a data folder, and the order in which they are worked on. */
export class Worktrees {
  readonly #dataDir: string
  readonly #queues = new WorkQueues()

  constructor(dataDir: string) {
    this.#dataDir = dataDir
  }

  site(id: string): Site {
    return new Site(this.#dataDir, id)
  }

  /** Of every folder and record on disk. */
  ids(): string[] {
    const ids = namesIn(worktreesFolder(this.#dataDir)).flatMap(
      (name) => /^(\w+)(\.json)?$/.exec(name)?.[1] ?? [],
    )
    return [...new Set(ids)]
  }

  /** Runs the work after all that came before it with the same key: a worktree's id, or a repository's folder. */
  inOrder<Value>(key: string, work: () => Promise<Value>): Promise<Value> {
    return this.#queues.run(key, work)
  }

  /** For a session that is gone. A worktree that cannot be removed without loss stays, and is on the list. */
  release(id: string): void {
    const site = this.site(id)
    this.inOrder(id, async () => {
      const record = await site.read()
      if (record) await this.inOrder(record.repository.gitDir, () => retire(site, record))
    }).catch(() => undefined)
  }

  /** Clears away what the last owner left: its scratch folders, and the worktrees of sessions that are gone. */
  sweep(hasSession: (id: string) => boolean): void {
    const scratch = join(worktreesFolder(this.#dataDir), SCRATCH)
    for (const name of namesIn(scratch))
      this.inOrder(SCRATCH, () => removeAll(join(scratch, name))).catch(() => undefined)
    for (const id of this.ids()) if (!hasSession(id)) this.release(id)
  }

  settled(): Promise<void> {
    return this.#queues.drained()
  }
}

function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : []
}
