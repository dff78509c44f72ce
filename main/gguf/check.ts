/** llama.cpp's own reader accepts a cut-off file and can spin on a corrupt one, so this looks first. */

import { type FileHandle, open, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { formatBytes } from '../base/format-bytes.ts'
import { hasCode } from '../workspace/file-errors.ts'
import { CorruptHeader, GgufCursor, ShortHeader } from './cursor.ts'
import { type GgufHeader, readGgufHeader } from './header.ts'

const AGAIN = 'Download it again.'

/** Rejects with a `FlotillaError` of kind `model` unless the file is a whole GGUF model. Reads only headers. */
export async function checkGguf(path: string): Promise<void> {
  await inspectGguf(path)
}

/** The same for a file that is no model alone: a projector, or one part of a split model. */
export async function checkGgufPart(path: string): Promise<void> {
  await checkFile(path, 'does not exist.')
}

/** Checks the model, and returns its header. */
export async function inspectGguf(path: string): Promise<GgufHeader> {
  const folderIsThere = await stat(dirname(path)).catch(() => null)
  const header = await checkFile(
    path,
    folderIsThere
      ? 'does not exist. Check the path, or choose another model.'
      : 'does not exist, and nor does its folder. If it is on a drive, connect the drive.',
  )
  const { metadata, tensors } = header
  const type = metadata.get('general.type')
  if (type === 'mmproj' || metadata.get('general.architecture') === 'clip')
    throw unusable(path, 'is a vision projector (mmproj), not a model. Choose the model that it belongs to.')
  if (type === 'adapter') throw unusable(path, 'is a LoRA adapter, not a model. Choose a whole model.')
  const parts = Number(metadata.get('split.count') ?? 1)
  if (parts > 1) await checkOtherParts(path, Number(metadata.get('split.no') ?? 0) + 1, parts)
  else if (tensors === 0 || !metadata.has('general.architecture'))
    throw unusable(path, 'is a GGUF file that holds no model. Choose another.')
  return header
}

async function checkOtherParts(path: string, part: number, parts: number): Promise<void> {
  const digits = (count: number): string => String(count).padStart(5, '0')
  const suffix = (index: number): string => `-${digits(index)}-of-${digits(parts)}.gguf`
  if (part !== 1 || !path.endsWith(suffix(1)))
    throw unusable(
      path,
      `is part ${part} of a model in ${parts} parts. Choose the one whose name ends in ${suffix(1)}.`,
    )
  const stem = path.slice(0, -suffix(1).length)
  for (let index = 2; index <= parts; index++)
    await checkFile(
      stem + suffix(index),
      `is missing: it is part ${index} of ${parts}. Put every part in one folder.`,
    )
}

async function checkFile(path: string, whenMissing: string): Promise<GgufHeader> {
  try {
    // Before opening, which on a named pipe would wait for ever.
    const stats = await stat(path)
    if (stats.isDirectory()) throw unusable(path, 'is a folder. Choose a .gguf file.')
    if (!stats.isFile()) throw unusable(path, 'is not a regular file. Choose a .gguf file.')
    if (stats.size === 0) throw unusable(path, `is empty. ${AGAIN}`)
    const file = await open(path)
    return await checkContent(path, file, stats.size).finally(() => file.close())
  } catch (error) {
    if (error instanceof FlotillaError) throw error
    if (error instanceof ShortHeader) throw unusable(path, `is cut off: it ends inside its header. ${AGAIN}`)
    if (error instanceof CorruptHeader)
      throw unusable(path, `has a corrupt header: ${error.message}. ${AGAIN}`)
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) throw unusable(path, whenMissing)
    if (hasCode(error, 'EACCES', 'EPERM'))
      throw unusable(path, 'cannot be read: permission is denied. Give your user read access to it.')
    throw unusable(path, `cannot be read: ${messageOf(error)}`)
  }
}

async function checkContent(path: string, file: FileHandle, size: number): Promise<GgufHeader> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(64), 0, 64, 0)
  const start = buffer.toString('latin1', 0, bytesRead)
  if (!'GGUF'.startsWith(start.slice(0, 4))) throw unusable(path, `is not a GGUF file${lookalike(start)}`)
  const cursor = new GgufCursor(file, size)
  cursor.skip(4)
  const header = await readGgufHeader(cursor)
  if (size >= header.needs) return header
  const show =
    formatBytes(size) === formatBytes(header.needs) ? (bytes: number) => `${bytes} bytes` : formatBytes
  throw unusable(path, `is cut off: it has ${show(size)} and needs ${show(header.needs)}. ${AGAIN}`)
}

function lookalike(start: string): string {
  if (start.startsWith('version https://git-lfs'))
    return ': it is a Git LFS pointer. Run "git lfs pull", or download the file itself.'
  if (/^(\xef\xbb\xbf)?\s*<(!doctype|html|head|\?xml)/i.test(start))
    return ': it is an HTML page. Download the file itself, not the page that shows it.'
  if (start.startsWith('\0\0\0\0{', 4))
    return ': it looks like safetensors. Choose a GGUF version of the model.'
  return '. Choose a model in GGUF format.'
}

function unusable(path: string, says: string): FlotillaError {
  return new FlotillaError('model', `The model file ${path} ${says}`)
}
