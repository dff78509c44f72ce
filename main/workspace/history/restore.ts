/** Takes a change back on disk, leaving what others have done since. */
import { chmod, lstat, mkdir, open, readdir, rm, rmdir, symlink } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import type { UndoFile, UndoVerdict } from '../../../shared/review.ts'
import { swapIn, writeAtomic } from '../atomic-write.ts'
import { causeOf } from '../file-errors.ts'
import { realPath } from '../paths.ts'
import { foldersAbove } from './listing.ts'
import { merge, type NetChange } from './net-change.ts'
import type { Objects } from './objects.ts'
import { bytesOf, isSame, type Snapshot, snapshotAt, statsOf } from './versions.ts'

export interface Restoration extends UndoFile {
  current: Snapshot | null
  target: Snapshot | null
}

export async function planRestoration(objects: Objects, root: string, net: NetChange): Promise<Restoration> {
  const { path, inferred } = net
  const file = resolve(root, path)
  const blocked = (reason: string): Restoration => {
    return { path, inferred, action: 'restore', verdict: 'blocked', reason, current: null, target: null }
  }
  try {
    // A write through it would land somewhere else.
    if ((await realPath(dirname(file))) !== dirname(file)) return blocked('its folder has become a link')
    const current = await snapshotAt(file)
    const { merged: target, overlap } = await merge(objects, net.after, net.before, current)
    const action = target === null ? 'delete' : current === null ? 'recreate' : 'restore'
    if (isSame(current, target)) return { path, inferred, action, verdict: 'clean', current, target: current }
    if (current?.uncopied) return blocked('it cannot be copied, so this could not be undone')
    if (target && (await bytesOf(objects, target)) === null) return blocked('no copy of it was kept')
    const calm: UndoVerdict = isSame(current, net.after) ? 'clean' : 'merged'
    const verdict = overlap || net.overlap ? 'overlap' : net.unsure ? 'unsure' : calm
    return { path, inferred, action, verdict, current, target }
  } catch (error) {
    return blocked(causeOf(error))
  }
}

/** A reader sees the old file or the new. `made` are the folders that go once they are empty. */
export async function restore(
  objects: Objects,
  root: string,
  { path, current, target }: Restoration,
  made: ReadonlySet<string>,
): Promise<void> {
  if (isSame(current, target)) return
  const file = resolve(root, path)
  if (!isSame(await snapshotAt(file), current)) throw new Error('it has just changed')
  if (target === null) {
    await rm(file)
    for (const folder of foldersAbove(path).filter((above) => made.has(above)))
      await rmdir(resolve(root, folder)).catch(() => undefined)
    return
  }
  const bytes = await bytesOf(objects, target)
  if (bytes === null) throw new Error('no copy of it was kept')
  const stats = await statsOf(file)
  if (target.mode !== 'link' && stats?.isFile() && stats.mode & 0o200) {
    // This keeps its owner.
    if (current?.hash !== target.hash) await writeAtomic(file, bytes)
    if (current?.mode !== target.mode) await chmod(file, target.mode)
  } else await replace(file, bytes, target.mode)
}

async function replace(file: string, bytes: Buffer, mode: Snapshot['mode']): Promise<void> {
  await mkdir(dirname(file), { recursive: true })
  if ((await lstat(file).catch(() => null))?.isDirectory() && (await readdir(file)).length === 0)
    await rmdir(file)
  await swapIn(file, async (temporary) => {
    if (mode === 'link') return symlink(bytes, temporary)
    await using handle = await open(temporary, 'wx', 0o600)
    await handle.writeFile(bytes)
    await handle.chmod(mode)
    await handle.sync()
  })
}
