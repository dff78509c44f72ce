/** The isolate's routine that turns any image into the one that is stored. Only its pixels are kept. */

import { FastResizeFilter, ResizeFit, Transformer } from '@napi-rs/image'
import { type ImageAttachment, MAX_IMAGE_SIDE } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { bufferOf } from '../base/bytes.ts'
import { decodeGif } from './gif.ts'
import type { ImageFormat } from './header.ts'
import { orientationOf, type Pixels, upright } from './orientation.ts'

interface Encoded {
  bytes: Uint8Array
  format: ImageFormat
  name: string
}

type Size = Pick<Pixels, 'width' | 'height'>
type Decoded = Pick<ImageAttachment, 'mime' | 'width' | 'height'> & { data: Uint8Array; large?: Uint8Array }

const PHOTO_FORMATS: ImageFormat[] = ['JPEG', 'HEIC', 'AVIF']
const JPEG_QUALITY = 90
/** Text survives being shrunk by this much. */
const MAX_OCR_SHRINK = 1.25
/** A 4K screen. */
const MAX_LARGE_PIXELS = 8_400_000

export async function decodeImage({ bytes, format, name }: Encoded): Promise<Decoded> {
  const { small, large } = await shrink(bytes, format).catch((cause: unknown) => {
    throw new FlotillaError(
      'input',
      `${name} cannot be decoded: the ${format} is cut off, damaged or of a rare kind.`,
      {
        cause,
      },
    )
  })
  const orientation = orientationOf(bytes, format)
  const { data, width, height } = upright(small, orientation)
  const image = Transformer.fromRgbaPixels(data, width, height)
  return PHOTO_FORMATS.includes(format) && isOpaque(data)
    ? { data: await image.jpeg(JPEG_QUALITY), mime: 'image/jpeg', width, height }
    : {
        data: await image.png(),
        mime: 'image/png',
        width,
        height,
        large: large && (await imageOf(upright(large, orientation)).png()),
      }
}

const imageOf = ({ data, width, height }: Pixels): Transformer =>
  Transformer.fromRgbaPixels(data, width, height)
const longSide = ({ width, height }: Size): number => Math.max(width, height)

/** A screenshot's text would not survive the stored size, so it also gives a `large` copy for OCR. */
async function shrink(bytes: Uint8Array, format: ImageFormat): Promise<{ small: Pixels; large?: Pixels }> {
  const image = await open(bytes, format)
  const full = await image.metadata()
  if (PHOTO_FORMATS.includes(format) || longSide(full) <= MAX_IMAGE_SIDE * MAX_OCR_SHRINK)
    return { small: await scaled(image, full, MAX_IMAGE_SIDE / longSide(full)) }
  const large = await scaled(image, full, Math.sqrt(MAX_LARGE_PIXELS / (full.width * full.height)))
  return { small: await scaled(imageOf(large), large, MAX_IMAGE_SIDE / longSide(large)), large }
}

async function scaled(image: Transformer, full: Size, most: number): Promise<Pixels> {
  const scale = Math.min(1, most)
  const width = Math.max(1, Math.round(full.width * scale))
  const height = Math.max(1, Math.round(full.height * scale))
  // Even at the same size, since this brings every colour type to four bytes a pixel.
  image.fastResize({ width, height, fit: ResizeFit.Fill, filter: FastResizeFilter.CatmullRom })
  return { data: await image.rawPixels(), width, height }
}

async function open(bytes: Uint8Array, format: ImageFormat): Promise<Transformer> {
  if (format === 'JPEG' && !hasJpegEnd(bufferOf(bytes))) throw new Error('The last scan has no end.')
  if (format !== 'HEIC' && format !== 'GIF') return new Transformer(bytes)
  return imageOf(format === 'GIF' ? decodeGif(bufferOf(bytes)) : await decodeHeic(bytes))
}

async function decodeHeic(buffer: Uint8Array): Promise<Pixels> {
  const { default: decode } = await import('heic-decode')
  const { data, width, height } = await decode({ buffer })
  return { data: new Uint8Array(data.buffer), width, height }
}

/** The decoder would fill what is missing with grey. Segments are skipped whole, since a thumbnail has an end too. */
function hasJpegEnd(data: Buffer): boolean {
  let at = 2
  while (data[at] === 0xff && data[at + 1] !== 0xda)
    at += data[at + 1] === 0xff ? 1 : 2 + data.readUInt16BE(at + 2)
  return data.includes(Buffer.of(0xff, 0xd9), at)
}

function isOpaque(data: Uint8Array): boolean {
  for (let at = 3; at < data.length; at += 4) if (data[at] !== 0xff) return false
  return true
}
