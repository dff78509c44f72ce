/** The first frame of a GIF, which the image library cannot read. */

import type { Pixels } from './orientation.ts'

const MAX_CODES = 4_096
/** Where each pass of an interlaced frame starts, and its step. */
const PASSES = [
  [0, 8],
  [4, 8],
  [2, 4],
  [1, 2],
] as const

/** Throws if the file ends before the frame does. What the frame leaves uncovered is transparent. */
export function decodeGif(file: Buffer): Pixels {
  const width = file.readUInt16LE(6)
  const height = file.readUInt16LE(8)
  let at = 13
  function readPalette(flags: number): Buffer | null {
    if (!(flags & 0x80)) return null
    const start = at
    at += 3 * (2 << (flags & 7))
    return file.subarray(start, at)
  }
  function readBlocks(): Buffer {
    const blocks: Buffer[] = []
    for (let size = file.readUInt8(at++); size > 0; at += size, size = file.readUInt8(at++))
      blocks.push(file.subarray(at, at + size))
    return Buffer.concat(blocks)
  }

  const shared = readPalette(file.readUInt8(10))
  let transparent = -1
  while (file[at] === 0x21) {
    const label = file[at + 1]
    at += 2
    const body = readBlocks()
    if (label === 0xf9 && body.readUInt8(0) & 1) transparent = body.readUInt8(3)
  }
  if (file[at] !== 0x2c) throw new Error('It has no frame.')
  const [left = 0, top = 0, across = 0, down = 0] = [1, 3, 5, 7].map((field) => file.readUInt16LE(at + field))
  if (left + across > width || top + down > height) throw new Error('Its frame is larger than the picture.')
  const flags = file.readUInt8(at + 9)
  at += 10
  const palette = readPalette(flags) ?? shared
  const depth = file.readUInt8(at++)
  if (palette === null || depth > 8) throw new Error('It has no palette.')
  const colours = expand(readBlocks(), depth, across * down)

  const data = new Uint8Array(width * height * 4)
  let source = 0
  for (const [first, step] of flags & 0x40 ? PASSES : ([[0, 1]] as const)) {
    for (let y = first; y < down; y += step) {
      for (let x = 0, target = ((top + y) * width + left) * 4; x < across; x += 1, target += 4) {
        const colour = colours[source++] ?? 0
        if (colour === transparent) continue
        for (let part = 0; part < 3; part += 1) data[target + part] = palette[colour * 3 + part] ?? 0
        data[target + 3] = 0xff
      }
    }
  }
  return { data, width, height }
}

/** LZW. Each code of the table stands for a stretch of the output that is already written. */
function expand(codes: Buffer, depth: number, count: number): Uint8Array {
  const output = new Uint8Array(count)
  const starts = new Uint32Array(MAX_CODES)
  const lengths = new Uint16Array(MAX_CODES)
  const clear = 1 << depth
  let [next, size, bits, held, read, written, lastLength] = [clear + 2, depth + 1, 0, 0, 0, 0, 0]
  while (written < count) {
    for (; held < size; held += 8) bits |= codes.readUInt8(read++) << held
    const code = bits & ((1 << size) - 1)
    bits >>>= size
    held -= size
    if (code === clear) {
      next = clear + 2
      size = depth + 1
      lastLength = 0
      continue
    }
    if (lastLength > 0 && next < MAX_CODES) {
      starts[next] = written - lastLength
      lengths[next++] = lastLength + 1
      if (next >= 1 << size && next < MAX_CODES) size += 1
    }
    if (code === clear + 1 || code >= next) throw new Error('Its pixels end early.')
    lastLength = code < clear ? 1 : (lengths[code] ?? 0)
    const start = starts[code] ?? 0
    // One at a time, since the newest code's stretch overlaps what it writes.
    for (let index = 0; index < lastLength; index += 1)
      output[written++] = code < clear ? code : (output[start + index] ?? 0)
  }
  return output
}
