import { type ImageAttachment, MAX_MEGAPIXELS, sizeProblem } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { formatNumber } from '../../shared/wording.ts'
import { bufferOf } from '../base/bytes.ts'
import { runIsolated } from '../isolate/isolate.ts'
import { imageFormat, imageSize } from './header.ts'

export type PreparedImage = Pick<ImageAttachment, 'mime' | 'width' | 'height'> & {
  data: Buffer
  /** A copy for OCR, where `data` is too small for its text. */
  large?: Uint8Array
}

export function checkSize(bytes: number, name: string): void {
  const problem = sizeProblem(bytes, name)
  if (problem) throw new FlotillaError('input', problem)
}

/** An image as it is stored: upright, small and with no metadata. Its limits are checked before it is decoded. */
export async function prepareImage(
  bytes: Uint8Array,
  name: string,
  signal?: AbortSignal,
): Promise<PreparedImage> {
  checkSize(bytes.length, name)
  const format = imageFormat(bytes)
  if (format === null) {
    throw new FlotillaError(
      'input',
      `${name} is not an image: its contents are not PNG, JPEG, WebP, GIF, BMP, TIFF, AVIF or HEIC.`,
    )
  }
  const size = imageSize(bytes, format)
  if (size === null)
    throw new FlotillaError('input', `${name} is damaged or cut off: its ${format} header gives no size.`)
  if (size.width * size.height > MAX_MEGAPIXELS * 1e6) {
    const sides = [size.width, size.height].map(formatNumber).join(' × ')
    throw new FlotillaError('input', `${name} is ${sides} pixels. The limit is ${MAX_MEGAPIXELS} megapixels.`)
  }
  const { data, ...shape } = await runIsolated(
    'decode-image',
    { bytes, format, name },
    { doing: `Decoding ${name}`, signal, memoryMb: 2_000 },
  )
  return { ...shape, data: bufferOf(data) }
}
