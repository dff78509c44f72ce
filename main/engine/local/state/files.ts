/** Saved model state on disk: `states/MODEL/OWNER.KIND.ID.CHECKSUM.state`. It is only a cache. */
import { createReadStream, readdirSync, rmSync, statSync } from 'node:fs'
import { open, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'

/** `head`: where a conversation was left. `checkpoint`: a place that it may return to, or be forked at. */
export type StateKind = 'opening' | 'head' | 'checkpoint'

export interface StateFile {
  path: string
  /** The conversation's key. Flotilla's own openings belong to none. */
  owner: string
  kind: StateKind
  checksum: string
  bytes: number
  usedAt: number
}

const NAME = /^([^.]*)\.(opening|head|checkpoint)\.[^.]+\.([0-9a-f]+)\.state$/
/** llama.cpp's header: a magic number, a version and the count of the token ids that follow. */
const HEADER_BYTES = 12
const CHUNK_BYTES = 4 * 1024 * 1024

function pathsUnder(root: string): { path: string; name: string }[] {
  try {
    const entries = readdirSync(root, { recursive: true, withFileTypes: true })
    return entries
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => ({ path: join(parentPath, name), name }))
  } catch {
    return []
  }
}

/** The whole state files below a folder, least recently used first. */
export function listStateFiles(root: string): StateFile[] {
  return pathsUnder(root)
    .flatMap(({ path, name }): StateFile[] => {
      const [, owner, kind, checksum] = NAME.exec(name) ?? []
      const stats = statSync(path, { throwIfNoEntry: false })
      if (owner === undefined || checksum === undefined || stats === undefined) return []
      return [{ path, owner, kind: kind as StateKind, checksum, bytes: stats.size, usedAt: stats.mtimeMs }]
    })
    .sort((a, b) => a.usedAt - b.usedAt)
}

/** Removes the files whose names pass the test. One that is in use on Windows stays, and its worker removes it. */
export function removeStateFiles(root: string, matches: (name: string) => boolean): void {
  for (const { path, name } of pathsUnder(root)) if (matches(name)) removeStateFile(path)
}

/** Removes what a killed worker left: half a file, or a state that it saved as its conversation was erased. */
export function sweepStateFiles(root: string, isStored: (key: string) => boolean): void {
  removeStateFiles(root, (name) => {
    const owner = NAME.exec(name)?.[1]
    return owner ? !isStored(owner) : name.endsWith('.part')
  })
}

export function removeStateFile(path: string): void {
  try {
    rmSync(path, { force: true })
  } catch {
    // It is only a cache, and a later sweep takes it.
  }
}

export async function checksumOf(path: string): Promise<string> {
  let sum = 0
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) sum = crc32(chunk, sum)
  return sum.toString(16)
}

/** It changes whenever the file is written to or replaced. */
export async function stampOf(path: string): Promise<string> {
  const { size, ctimeNs } = await stat(path, { bigint: true })
  return `${size} ${ctimeNs}`
}

/** The token ids that a state holds. Rejects when there are more than `most`, or the file ends early. */
export async function tokensOfState(path: string, most: number): Promise<Uint32Array> {
  const file = await open(path)
  try {
    const { buffer } = await file.read(Buffer.alloc(HEADER_BYTES), 0, HEADER_BYTES, 0)
    const count = buffer.readUInt32LE(HEADER_BYTES - 4)
    if (count === 0 || count > most) throw new Error(`it holds ${count} tokens`)
    const tokens = new Uint32Array(count)
    const { bytesRead } = await file.read(tokens, 0, tokens.byteLength, HEADER_BYTES)
    if (bytesRead < tokens.byteLength) throw new Error('it is cut off')
    return tokens
  } finally {
    await file.close()
  }
}
