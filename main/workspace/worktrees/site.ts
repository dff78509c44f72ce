/** Where a worktree's parts lie, and what Flotilla knows of it. None of that is within an agent's reach. */
import { appendFile, mkdir, mkdtemp, readFile, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { z } from 'zod'
import { type Repository, repositorySchema } from '../../../shared/worktree.ts'
import { writeAtomic } from '../atomic-write.ts'
import { nullIfMissing } from '../file-errors.ts'
import { git } from '../git.ts'
import { removeAll } from './disk.ts'
import { setRef } from './objects.ts'
import { inProject } from './repository.ts'

const objectId = z.string().regex(/^[0-9a-f]{40,64}$/)

const recordSchema = z.object({
  repository: repositorySchema,
  branch: z.string(),
  /** Whether the folder has had all its files. Until then, and once it is removed, it holds no work. */
  whole: z.boolean(),
  /** The commit that the branch began at, and whether that holds the user's uncommitted work. */
  start: objectId,
  startedDirty: z.boolean(),
  /** The tree that the project and the worktree last had in common. */
  base: objectId,
  /** The trees before and after each run of the set-up command. */
  setUps: z.array(z.tuple([objectId, objectId])),
  /** A fork's files, which it gets once the set-up command has run. */
  pending: objectId.nullable(),
  /** The branch's tip at the last Apply, and the user's last commit. */
  applied: objectId.nullable(),
  committed: objectId.nullable(),
  /** The commit of the project that was merged in, and the files that were left in conflict. */
  merged: objectId.nullable(),
  conflicts: z.array(z.string()),
})
export type WorktreeRecord = z.infer<typeof recordSchema>

export const SCRATCH = '.scratch'

export function worktreesFolder(dataDir: string): string {
  return join(dataDir, 'worktrees')
}

export class Site {
  readonly id: string
  readonly dataDir: string
  /** Holds the worktree and nothing else. */
  readonly home: string
  /** Has the times of the files as they were checked out, so that a snapshot reads only those that changed. */
  readonly index: string
  /** Its refs are under `refs/LABEL/`. */
  readonly label: string
  readonly #file: string
  readonly #written: string

  constructor(dataDir: string, id: string) {
    this.id = id
    this.dataDir = dataDir
    this.home = join(worktreesFolder(dataDir), id)
    this.index = `${this.home}.index`
    this.label = `flotilla/${id}`
    this.#file = `${this.home}.json`
    this.#written = `${this.home}.written`
  }

  /** It has the name of the user's own folder, which some tools take for the project's. */
  root({ top, rootName }: Repository): string {
    return join(this.home, rootName ?? (basename(top) || 'project'))
  }

  /** Git's own folder for the worktree. */
  admin({ gitDir }: Repository): string {
    return join(gitDir, 'worktrees', `flotilla-${this.id}`)
  }

  /** Null when there is none, or it is damaged. */
  async read(): Promise<WorktreeRecord | null> {
    const text = await readFile(this.#file, 'utf8').catch(nullIfMissing)
    try {
      return recordSchema.parse(JSON.parse(text ?? ''))
    } catch {
      return null
    }
  }

  /** Also keeps the record's trees from git's garbage collection, under a ref that no log shows. */
  async save(record: WorktreeRecord): Promise<WorktreeRecord> {
    const at = inProject(record.repository)
    const trees = [record.base, record.pending ?? [], ...record.setUps].flat()
    const input = trees.map((tree, index) => `040000 tree ${tree}\t${index}\n`).join('')
    await writeAtomic(this.#file, JSON.stringify(record))
    await setRef(at, `refs/${this.label}/trees`, await git(['mktree'], { ...at, input }))
    return record
  }

  /** A file tool has written this file, given from the top. It is work even where git ignores it. */
  async addWritten(path: string): Promise<void> {
    await appendFile(this.#written, `${path}\0`)
  }

  async written(): Promise<string[]> {
    const text = await readFile(this.#written, 'utf8').catch(nullIfMissing)
    return [...new Set(text?.split('\0').slice(0, -1))]
  }

  async forget(): Promise<void> {
    for (const path of [this.index, this.#file, this.#written]) await rm(path, { force: true })
  }

  /** Gives the work an empty folder. What a crash leaves of it goes at the next start. */
  async withScratch<Value>(work: (folder: string) => Promise<Value>): Promise<Value> {
    const parent = join(worktreesFolder(this.dataDir), SCRATCH)
    await mkdir(parent, { recursive: true })
    const folder = await mkdtemp(join(parent, 'work-'))
    try {
      return await work(folder)
    } finally {
      await removeAll(folder).catch(() => undefined)
    }
  }
}
