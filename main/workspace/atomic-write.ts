import type { Stats } from 'node:fs'
import {
  access,
  constants,
  type FileHandle,
  mkdir,
  open,
  rename,
  rm,
  stat,
  writeFile,
} from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { FlotillaError } from '../../shared/errors.ts'
import { hasCode, nullIfMissing } from './file-errors.ts'
import { realPath } from './paths.ts'
import { withTemporary } from './temporaries.ts'

/**
 * Replaces a file's bytes and flushes them to disk, keeping its mode, owner and symbolic links, and
 * creating its folders. A reader, or a kill, finds the old bytes or the new. That parts the file from
 * its other hard links. Only where no rename can serve (a mounted file, a closed folder) is it written in place.
 */
export async function writeAtomic(path: string, data: string | Uint8Array): Promise<void> {
  const target = await realPath(resolve(path))
  const bytes = typeof data === 'string' ? Buffer.from(data) : data
  const existing = await stat(target).catch(nullIfMissing)
  if (existing) await assertWritable(target, existing, path)

  const firstCreated = await mkdir(dirname(target), { recursive: true })
  try {
    await replace(target, bytes, existing)
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EPERM', 'EBUSY') || !existing) throw error
    await overwrite(target, bytes)
  }
  await syncFolders(dirname(target), dirname(firstCreated ?? target))
}

/** For a file of Flotilla's own, which only the user may read. */
export function writePrivate(path: string, data: string | Uint8Array): Promise<void> {
  return swapInData(path, data, { mode: 0o600 })
}

function replace(target: string, bytes: Uint8Array, existing: Stats | null): Promise<void> {
  const kept = existing && {
    mode: existing.mode,
    ...(process.getuid && { chown: { uid: existing.uid, gid: existing.gid } }),
  }
  return swapInData(target, bytes, { ...kept })
}

/** The library alone would choose a temporary name that no note knows, and that a long name leaves no room for. */
function swapInData(
  path: string,
  data: string | Uint8Array,
  options: writeFileAtomic.Options,
): Promise<void> {
  // It also ignores a short write, so on a full disk it would rename half a file into place.
  const tmpfileCreated = (temporary: string): Promise<void> => writeFile(temporary, data)
  return swapIn(path, (temporary) => writeFileAtomic(temporary, '', { ...options, tmpfileCreated }))
}

/** Has `make` create a file or a link beside the path, and renames that over it. A link at the path is replaced. */
export function swapIn(path: string, make: (temporary: string) => Promise<void>): Promise<void> {
  return withTemporary(dirname(path), async (temporary) => {
    try {
      await make(temporary)
      await rename(temporary, path)
    } catch (error) {
      await rm(temporary, { force: true }).catch(() => undefined)
      throw error
    }
  })
}

/** A rename would replace a read-only file without complaint, and so would root. */
export async function assertWritable(path: string, stats: Stats, name: string): Promise<void> {
  if (stats.isDirectory()) throw new FlotillaError('input', `${name} is a folder.`)
  if (!stats.isFile()) throw new FlotillaError('input', `${name} is not a regular file.`)
  const permitted = await access(path, constants.W_OK).then(
    () => true,
    () => false,
  )
  if (!permitted || (stats.mode & 0o222) === 0) throw new FlotillaError('input', `${name} is read-only.`)
}

async function overwrite(path: string, bytes: Uint8Array): Promise<void> {
  await using file = await open(path, 'r+')
  const before = await file.readFile()
  try {
    await fill(file, bytes)
  } catch (error) {
    await fill(file, before)
    throw error
  }
}

async function fill(file: FileHandle, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length; )
    at += (await file.write(bytes, at, bytes.length - at, at)).bytesWritten
  await file.truncate(bytes.length)
  await file.sync()
}

/** A new name lasts only once its folder is flushed, and a new folder once its parent is. */
async function syncFolders(folder: string, top: string): Promise<void> {
  if (process.platform === 'win32') return
  try {
    await using handle = await open(folder, 'r')
    await handle.sync()
  } catch (error) {
    // Some network and FUSE file systems cannot flush a folder.
    if (!hasCode(error, 'EINVAL', 'ENOTSUP', 'EACCES', 'EPERM')) throw error
  }
  if (folder.length > top.length) await syncFolders(dirname(folder), top)
}
