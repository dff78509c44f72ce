/** Which way up an image is, and turning its pixels so. */

import { bufferOf } from '../base/bytes.ts'
import { type ImageFormat, properties, tiffTag } from './header.ts'

export interface Pixels {
  /** Four bytes a pixel: red, green, blue and alpha. */
  data: Uint8Array
  width: number
  height: number
}

const ORIENTATION_TAG = 274

/** The EXIF orientation, 1 to 8. Metadata that is damaged counts as upright. */
export function orientationOf(bytes: Uint8Array, format: ImageFormat): number {
  try {
    const data = bufferOf(bytes)
    if (format === 'AVIF') return avifOrientation(data)
    const exif = exifOf(data, format)
    const value = exif
      ? tiffTag(exif.subarray(exif.toString('latin1', 0, 4) === 'Exif' ? 6 : 0), ORIENTATION_TAG)
      : 1
    return value >= 1 && value <= 8 ? value : 1
  } catch (error) {
    if (error instanceof RangeError) return 1
    throw error
  }
}

/** Null for HEIC too, whose decoder turns it. */
function exifOf(data: Buffer, format: ImageFormat): Buffer | null {
  const is = (at: number, text: string): boolean => data.toString('latin1', at, at + text.length) === text
  if (format === 'TIFF') return data
  if (format === 'JPEG') {
    for (let at = 2; data[at] === 0xff && data[at + 1] !== 0xda; at += 2 + data.readUInt16BE(at + 2))
      if (data[at + 1] === 0xe1 && is(at + 4, 'Exif')) return data.subarray(at + 4)
  }
  if (format === 'PNG') {
    for (let at = 8; at < data.length; at += 12 + data.readUInt32BE(at))
      if (is(at + 4, 'eXIf')) return data.subarray(at + 8)
  }
  if (format === 'WebP') {
    for (let at = 12; at < data.length; at += 8 + 2 * Math.ceil(data.readUInt32LE(at + 4) / 2))
      if (is(at, 'EXIF')) return data.subarray(at + 8)
  }
  return null
}

/** AVIF gives quarter turns anticlockwise, and then a mirror's axis. */
function avifOrientation(data: Buffer): number {
  const turns = (properties(data, 'irot')[0]?.readUInt8(0) ?? 0) & 3
  const mirror = properties(data, 'imir')[0]?.readUInt8(0)
  const byTurns = mirror === undefined ? [1, 8, 3, 6] : mirror & 1 ? [2, 7, 4, 5] : [4, 5, 2, 7]
  return byTurns[turns] ?? 1
}

export function upright(pixels: Pixels, orientation: number): Pixels {
  if (orientation === 1) return pixels
  const swapped = orientation >= 5
  const [width, height] = swapped ? [pixels.height, pixels.width] : [pixels.width, pixels.height]
  const fromRight = [2, 3, 7, 8].includes(orientation)
  const fromBottom = [3, 4, 6, 7].includes(orientation)
  const source = new Uint32Array(new Uint8Array(pixels.data).buffer)
  const turned = new Uint32Array(source.length)
  for (let y = 0; y < height; y += 1) {
    for (let x = 0; x < width; x += 1) {
      const across = swapped ? y : x
      const down = swapped ? x : y
      const row = fromBottom ? pixels.height - 1 - down : down
      turned[y * width + x] =
        source[row * pixels.width + (fromRight ? pixels.width - 1 - across : across)] ?? 0
    }
  }
  return { data: new Uint8Array(turned.buffer), width, height }
}
