import { bufferOf } from '../base/bytes.ts'

/** What an image's header says, read without decoding a pixel. */

export type ImageFormat = 'PNG' | 'JPEG' | 'WebP' | 'GIF' | 'BMP' | 'TIFF' | 'AVIF' | 'HEIC'

interface Size {
  width: number
  height: number
}

const BMP_HEADER_SIZES = [12, 40, 52, 56, 64, 108, 124]

/** Null for what is no image. The first 64 bytes are enough. */
export function imageFormat(bytes: Uint8Array): ImageFormat | null {
  const data = bufferOf(bytes)
  const head = data.toString('latin1', 0, 64)
  if (head.startsWith('\x89PNG\r\n\x1a\n')) return 'PNG'
  if (head.startsWith('\xff\xd8\xff')) return 'JPEG'
  if (head.startsWith('RIFF') && head.startsWith('WEBP', 8)) return 'WebP'
  if (/^GIF8[79]a/.test(head)) return 'GIF'
  if (head.startsWith('BM') && data.length >= 18 && BMP_HEADER_SIZES.includes(data.readUInt32LE(14)))
    return 'BMP'
  if (head.startsWith('II*\0') || head.startsWith('MM\0*')) return 'TIFF'
  if (!head.startsWith('ftyp', 4)) return null
  const brands = head.slice(8, data.readUInt32BE(0))
  if (/avi[fs]/.test(brands)) return 'AVIF'
  return /hei[cxms]|hev[cx]/.test(brands) ? 'HEIC' : null
}

/** Null if the header is cut off or has no size. */
export function imageSize(bytes: Uint8Array, format: ImageFormat): Size | null {
  try {
    const [width = 0, height = 0] = SIDES[format](bufferOf(bytes))
    return width > 0 && height > 0 ? { width, height } : null
  } catch (error) {
    if (error instanceof RangeError) return null
    throw error
  }
}

const SIDES: Record<ImageFormat, (data: Buffer) => number[]> = {
  PNG: (data) => [data.readUInt32BE(16), data.readUInt32BE(20)],
  GIF: (data) => [data.readUInt16LE(6), data.readUInt16LE(8)],
  BMP: (data) =>
    data.readUInt32LE(14) === 12
      ? [data.readUInt16LE(18), data.readUInt16LE(20)]
      : [data.readInt32LE(18), Math.abs(data.readInt32LE(22))],
  JPEG: jpegSides,
  WebP: webpSides,
  TIFF: (data) => [tiffTag(data, 256), tiffTag(data, 257)],
  AVIF: largestExtent,
  HEIC: largestExtent,
}

function jpegSides(data: Buffer): number[] {
  for (let at = 2; ; ) {
    const marker = data.readUInt8(at + 1)
    if (data[at] !== 0xff || marker === 0xff) at += 1
    else if (marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker))
      return [data.readUInt16BE(at + 7), data.readUInt16BE(at + 5)]
    else at += 2 + data.readUInt16BE(at + 2)
  }
}

function webpSides(data: Buffer): number[] {
  const chunk = data.toString('latin1', 12, 16)
  if (chunk === 'VP8X') return [data.readUIntLE(24, 3) + 1, data.readUIntLE(27, 3) + 1]
  if (chunk !== 'VP8L') return [data.readUInt16LE(26) & 0x3fff, data.readUInt16LE(28) & 0x3fff]
  const bits = data.readUInt32LE(21)
  return [(bits & 0x3fff) + 1, ((bits >>> 14) & 0x3fff) + 1]
}

/** A number in the first directory of a TIFF, or 0. */
export function tiffTag(data: Buffer, tag: number): number {
  const read = (at: number, length: number): number =>
    data[0] === 0x49 ? data.readUIntLE(at, length) : data.readUIntBE(at, length)
  const start = read(4, 4)
  for (let index = 0; index < read(start, 2); index += 1) {
    const entry = start + 2 + index * 12
    if (read(entry, 2) === tag) return read(entry + 8, read(entry + 2, 2) === 3 ? 2 : 4)
  }
  return 0
}

/** The boxes directly inside `data`, of one type. */
function boxes(data: Buffer | undefined, type: string): Buffer[] {
  const found: Buffer[] = []
  for (let at = 0; data && at + 8 <= data.length && found.length < 10_000; ) {
    const stated = data.readUInt32BE(at)
    const size = stated === 1 ? Number(data.readBigUInt64BE(at + 8)) : stated || data.length - at
    if (size < 8) break
    if (data.toString('latin1', at + 4, at + 8) === type) found.push(data.subarray(at + 8, at + size))
    at += size
  }
  return found
}

/** The item properties of an AVIF or HEIC file, of one type. */
export function properties(data: Buffer, type: string): Buffer[] {
  const [items] = boxes(boxes(data, 'meta')[0]?.subarray(4), 'iprp')
  return boxes(boxes(items, 'ipco')[0], type)
}

/** A file can hold tiles and thumbnails beside the picture. */
function largestExtent(data: Buffer): number[] {
  const sizes = properties(data, 'ispe').map((box) => [box.readUInt32BE(4), box.readUInt32BE(8)] as const)
  return [...(sizes.sort((a, b) => b[0] * b[1] - a[0] * a[1])[0] ?? [])]
}
