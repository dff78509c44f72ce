import { stat } from 'node:fs/promises'
import { FlotillaError } from '../../shared/errors.ts'
import type { FileDiff } from '../../shared/messages.ts'
import { WorkQueue } from '../base/work-queue.ts'
import { writeAtomic } from './atomic-write.ts'
import { diffOf, isSameChange } from './diff.ts'
import { loadForChange, type TextFile } from './text-file.ts'

export interface Revision {
  text: string
  bytes: Buffer
  /** What the model is told once it is written. */
  report: string
}

export interface FileChange<Refusal> {
  diff: FileDiff
  /** Revises the file as it is by then. `approved` holds the result to the diff that was shown. */
  apply(approved: boolean): Promise<(Revision & { diff: FileDiff }) | { refusal: Refusal }>
}

/** One queue serves all files and sessions, since letter case gives a file several paths. */
const changes = new WorkQueue()

/**
 * Works out a change without making it. `revise` gets null for a missing file, and throws if it cannot work.
 * `refuse` sees the file before it does: now, and again with nothing between that and the write.
 */
export async function planChange<Refusal>(
  path: string,
  name: string,
  revise: (file: TextFile | null) => Revision,
  refuse: (file: TextFile | null) => Refusal | null,
): Promise<FileChange<Refusal> | { refusal: Refusal }> {
  const draft = (file: TextFile | null) => {
    const revision = revise(file)
    return { ...revision, diff: diffOf(name, file?.text ?? null, revision.text) }
  }
  const seen = await changes.run(() => loadForChange(path, name))
  const early = refuse(seen)
  if (early !== null) return { refusal: early }
  const planned = draft(seen)

  async function apply(approved: boolean): ReturnType<FileChange<Refusal>['apply']> {
    const file = await loadForChange(path, name)
    const refusal = refuse(file)
    if (refusal !== null) return { refusal }
    const untouched = file && seen ? file.bytes.equals(seen.bytes) : file === seen
    const final = untouched ? planned : approved ? redraft(file) : draft(file)
    if (file?.bytes.equals(final.bytes)) return final
    const shared = file !== null && (await stat(path)).nlink > 1
    await writeAtomic(path, final.bytes)
    return shared ? { ...final, report: `${final.report} Its other hard links keep the old text.` } : final
  }

  function redraft(file: TextFile | null): typeof planned {
    try {
      const again = draft(file)
      if (isSameChange(again.diff, planned.diff)) return again
    } catch (error) {
      if (!(error instanceof FlotillaError)) throw error
    }
    throw new FlotillaError('input', `${name} changed while the approval was open. Nothing was written.`)
  }

  return { diff: planned.diff, apply: (approved) => changes.run(() => apply(approved)) }
}
