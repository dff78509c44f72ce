import type { Stats } from 'node:fs'
import { lstat, readFile, readlink } from 'node:fs/promises'
import { HISTORY_LIMITS, type Version } from '../../../shared/review.ts'
import { hasCode } from '../file-errors.ts'
import { hashOf, type Objects } from './objects.ts'

/** A version, with its bytes where they are not among the objects. */
export type Snapshot = Version & { bytes?: Buffer }

const BATCH = 32

export function isSame(a: Version | null, b: Version | null): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode
}

/** Null where there is no file and no link. */
export async function statsOf(path: string): Promise<Stats | null> {
  try {
    const stats = await lstat(path)
    return stats.isFile() || stats.isSymbolicLink() ? stats : null
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null
    throw error
  }
}

/** What is at a path, as its `stats` found it. With `copy` off, it is known by its size and time alone. */
export async function snapshotOf(path: string, stats: Stats, copy = true): Promise<Snapshot | null> {
  const mode = stats.isSymbolicLink() ? 'link' : stats.mode & 0o777
  const uncopied = { hash: `${stats.size}@${stats.mtimeMs}`, size: stats.size, mode, uncopied: true } as const
  if (!copy || stats.size > HISTORY_LIMITS.fileBytes) return uncopied
  try {
    const bytes = mode === 'link' ? await readlink(path, 'buffer') : await readFile(path)
    return { hash: await hashOf(bytes), size: bytes.length, mode, bytes }
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR') ? null : uncopied
  }
}

export async function snapshotAt(path: string): Promise<Snapshot | null> {
  const stats = await statsOf(path)
  return stats && snapshotOf(path, stats)
}

/** Puts a snapshot's bytes among the objects. */
export async function keep(objects: Objects, snapshot: Snapshot | null): Promise<Version | null> {
  if (snapshot === null) return null
  const { bytes, ...version } = snapshot
  if (bytes) await objects.put(version.hash, bytes)
  return version
}

/** Null when there is no copy. */
export async function bytesOf(objects: Objects, snapshot: Snapshot): Promise<Buffer | null> {
  return snapshot.bytes ?? (snapshot.uncopied ? null : objects.get(snapshot.hash))
}

/** A few at a time: enough to keep the disk busy, and few enough to leave file handles and turns for others. */
export async function inBatches<Item>(
  items: readonly Item[],
  work: (item: Item) => Promise<unknown>,
  signal?: AbortSignal,
): Promise<void> {
  for (let at = 0; at < items.length; at += BATCH) {
    signal?.throwIfAborted()
    const results = await Promise.allSettled(items.slice(at, at + BATCH).map(work))
    for (const result of results) if (result.status === 'rejected') throw result.reason
  }
}
