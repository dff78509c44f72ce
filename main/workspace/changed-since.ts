import { lstat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { listFiles } from './ripgrep.ts'

const TIMEOUT_MS = 3_000
const BATCH = 256

/**
 * Whether a file of the folder has been written, made or removed after an instant. Ignored files do not
 * count, so a build's own output is no change. A folder too large to look through in time counts as unchanged.
 */
export async function changedSince(folder: string, instant: number): Promise<boolean> {
  const newer = async (path: string): Promise<boolean> => {
    const stats = await lstat(path).catch(() => null)
    return stats === null || Math.floor(stats.ctimeMs) > instant
  }
  const anyNewer = async (paths: string[]): Promise<boolean> =>
    (await Promise.all(paths.map(newer))).includes(true)
  // A removal shows only in the time of its folder.
  const folders = new Set([folder])
  const files: string[] = []
  try {
    for await (const file of listFiles(folder, AbortSignal.timeout(TIMEOUT_MS))) {
      folders.add(dirname(file))
      if (files.push(file) === BATCH && (await anyNewer(files.splice(0)))) return true
    }
  } catch {
    // What has been listed is still looked at.
  }
  return anyNewer([...files, ...folders])
}
