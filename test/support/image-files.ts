/** Images made in code. Each shows four quarters: red and green above, blue and white below. */
import { readFileSync } from 'node:fs'
import { crc32 } from 'node:zlib'
import { Transformer } from '@napi-rs/image'

export const UPRIGHT = 'red green blue white'

const COLOURS = { red: [255, 0, 0], green: [0, 255, 0], blue: [0, 0, 255], white: [255, 255, 255] }
type Colour = keyof typeof COLOURS

/** The quarters as a file of each EXIF orientation stores them, so that they come out as `UPRIGHT`. */
const STORED: Record<number, Colour[]> = {
  1: ['red', 'green', 'blue', 'white'],
  2: ['green', 'red', 'white', 'blue'],
  3: ['white', 'blue', 'green', 'red'],
  4: ['blue', 'white', 'red', 'green'],
  5: ['red', 'blue', 'green', 'white'],
  6: ['green', 'white', 'red', 'blue'],
  7: ['white', 'green', 'blue', 'red'],
  8: ['blue', 'red', 'white', 'green'],
}

/** `width` and `height` are those of the upright picture. */
export function picture(width = 96, height = 64, orientation = 1): Transformer {
  const [across, down] = orientation >= 5 ? [height, width] : [width, height]
  const data = Buffer.alloc(across * down * 4)
  for (let y = 0; y < down; y += 1) {
    for (const side of [0, 1]) {
      const colour = STORED[orientation]?.[(y < down / 2 ? 0 : 2) + side] ?? 'red'
      const start = y * across * 4 + side * across * 2
      data.fill(Buffer.of(...COLOURS[colour], 255), start, start + across * 2)
    }
  }
  return Transformer.fromRgbaPixels(data, across, down)
}

export const png = (width?: number, height?: number): Buffer => picture(width, height).pngSync()

/** Stands for a location: it is in the file's EXIF block. */
export const PLACE = 'GPS 51.5007 N'

function exif(orientation: number): Buffer {
  const directory = Buffer.from(
    `4d4d002a000000080001011200030000000100${`0${orientation}`}000000000000`,
    'hex',
  )
  return Buffer.concat([directory, Buffer.from(PLACE)])
}

export function jpegWithExif(orientation: number, width?: number, height?: number): Buffer {
  const plain = picture(width, height, orientation).jpegSync(80)
  const body = Buffer.concat([Buffer.from('Exif\0\0'), exif(orientation)])
  return Buffer.concat([
    plain.subarray(0, 2),
    Buffer.of(0xff, 0xe1, 0, body.length + 2),
    body,
    plain.subarray(2),
  ])
}

function chunk(type: string, body: Buffer): Buffer {
  const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), body, Buffer.alloc(4)])
  whole.writeUInt32BE(body.length)
  whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4)
  return whole
}

export function pngWithExif(orientation: number): Buffer {
  const plain = picture(96, 64, orientation).pngSync()
  return Buffer.concat([plain.subarray(0, 33), chunk('eXIf', exif(orientation)), plain.subarray(33)])
}

/** A small file whose header gives this size. */
export function pngClaiming(width: number, height: number): Buffer {
  const plain = png()
  const header = Buffer.from(plain.subarray(16, 29))
  header.writeUInt32BE(width)
  header.writeUInt32BE(height, 4)
  return Buffer.concat([plain.subarray(0, 8), chunk('IHDR', header), plain.subarray(33)])
}

/**
 * Made once with pillow-heif, since no library here encodes HEIC or GIF: the 96 × 64 picture was saved
 * with `save('sideways.heic', exif=…)` under orientation 6, and with `save('interlaced.gif', interlace=True)`.
 */
export function fixture(name: 'sideways.heic' | 'interlaced.gif'): Buffer {
  return readFileSync(new URL(`fixtures/${name}`, import.meta.url))
}

/** The colours in the middle of an image's four quarters. */
export function quartersOf(image: Buffer): string {
  const { width, height } = new Transformer(image).metadataSync()
  const pixels = new Transformer(image).rawPixelsSync()
  const channels = pixels.length / (width * height)
  const colourAt = (x: number, y: number): string | undefined => {
    const at = (Math.floor(y * height) * width + Math.floor(x * width)) * channels
    return Object.entries(COLOURS).find(([, parts]) =>
      parts.every((part, index) => Math.abs(part - (pixels[at + index] ?? 0)) < 40),
    )?.[0]
  }
  return [colourAt(0.25, 0.25), colourAt(0.75, 0.25), colourAt(0.25, 0.75), colourAt(0.75, 0.75)].join(' ')
}
