import { chmod, lstat, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { hasCode } from '../file-errors.ts'

const BLOCK_BYTES = 512

/** The room that a folder takes on disk. Links are not followed. */
export async function sizeOf(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => null)
  if (!stats?.isDirectory()) return stats ? stats.blocks * BLOCK_BYTES || stats.size : 0
  const entries = await readdir(path, { withFileTypes: true }).catch(() => [])
  const files = entries.filter((entry) => !entry.isDirectory())
  let size = (await Promise.all(files.map(({ name }) => sizeOf(join(path, name))))).reduce((a, b) => a + b, 0)
  for (const entry of entries) if (entry.isDirectory()) size += await sizeOf(join(path, entry.name))
  return size
}

/** Also removes read-only folders, such as those of Go's modules. */
export async function removeAll(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 })
  await remove().catch(async (error: unknown) => {
    if (!hasCode(error, 'EACCES', 'EPERM')) throw error
    await unlock(path)
    await remove()
  })
}

async function unlock(path: string): Promise<void> {
  if (!(await lstat(path).catch(() => null))?.isDirectory()) return
  await chmod(path, 0o700)
  for (const name of await readdir(path)) await unlock(join(path, name))
}
