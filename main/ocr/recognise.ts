/** Text from an image, by Tesseract. It takes seconds of processor, so it is called only inside an isolate's routine. */
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import type { Line, Worker } from 'tesseract.js'
import { greyOf, inkOf, type Plane, toPgm } from './ink.ts'

/** Pixels that are already decoded, 8 bits a channel. */
export interface Pixels {
  data: Uint8Array
  width: number
  height: number
  channels: number
}

/** Screen text is too small for Tesseract until it is enlarged. A scan is large already. */
const MAX_SCALE = 3
const MAX_PIXELS = 9_000_000
/** Below this, out of 100, a line is the edges of a drawing or a photo. */
const MIN_CONFIDENCE = 45
/** A mark or two is easily found where there is none. */
const MIN_SHORT_CONFIDENCE = 85
const CHANNELS = [1, 2, 3, 4, 1, 2, 3, 4]

/** `image` is an upright PNG, JPEG, WebP, BMP or TIFF, or pixels. The text is empty when there is none. */
export async function recognise(
  image: Uint8Array | Pixels,
  onProgress: (fraction: number) => void = () => {},
  minScale = 0,
): Promise<string> {
  const { data, width, height, channels } = 'width' in image ? image : await decode(image)
  if (Math.min(width, height) < 6) return ''
  const grey = greyOf(data, width, height, channels)
  const worker = await startWorker(onProgress)
  try {
    const scale = Math.min(
      MAX_SCALE,
      Math.max(minScale, Math.sqrt(MAX_PIXELS / (width * height))),
      30_000 / Math.max(width, height),
    )
    const text = await textOf(worker, await scaled(inkOf(grey), scale))
    // Lettering as large as a sign's is taken for background, and reads well as it is.
    return text || (await textOf(worker, await scaled(grey, Math.min(1, 1000 / Math.max(width, height)))))
  } finally {
    await worker.terminate()
  }
}

async function decode(bytes: Uint8Array): Promise<Pixels> {
  const { Transformer } = await import('@napi-rs/image')
  const image = new Transformer(bytes)
  const { width, height, colorType } = await image.metadata()
  const channels = CHANNELS[colorType]
  if (channels === undefined) throw new Error('its pixels are floating-point numbers')
  return { data: await image.rawPixels(), width, height, channels }
}

async function scaled(plane: Plane, scale: number): Promise<Buffer> {
  if (scale >= 1 && scale < 1.2) return toPgm(plane)
  const { Transformer, ResizeFilterType, ResizeFit } = await import('@napi-rs/image')
  const [width, height] = [Math.ceil(plane.width * scale), Math.ceil(plane.height * scale)]
  const image = new Transformer(toPgm(plane)).resize(
    width,
    height,
    ResizeFilterType.CatmullRom,
    ResizeFit.Fill,
  )
  return toPgm({ data: await image.rawPixels(), width, height })
}

async function startWorker(onProgress: (fraction: number) => void): Promise<Worker> {
  const { createWorker, OEM, PSM } = (await import('tesseract.js')).default
  const data = dirname(createRequire(import.meta.url).resolve('@tesseract.js-data/eng'))
  const worker = await new Promise<Worker>((resolve, reject) => {
    createWorker('eng', OEM.LSTM_ONLY, {
      // Without a folder it downloads the language, and with a cache it writes into the working folder.
      langPath: join(data, '4.0.0_best_int'),
      cacheMethod: 'none',
      logger: ({ status, progress }) => status === 'recognizing text' && onProgress(progress),
      // It reports a language that cannot be loaded only here.
      errorHandler: (error) => reject(new Error(String(error))),
    }).then(resolve, reject)
  })
  // One block keeps the rows of a table or a terminal whole, where finding columns would tear them apart.
  await worker.setParameters({ tessedit_pageseg_mode: PSM.SINGLE_BLOCK, user_defined_dpi: '300' })
  return worker
}

async function textOf(worker: Worker, image: Buffer): Promise<string> {
  const { data } = await worker.recognize(image, {}, { text: false, blocks: true })
  const lines = (data.blocks ?? []).flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines))
  return lines
    .filter(isText)
    .map(({ text }) => text.trim())
    .join('\n')
}

function isText({ text, confidence, words }: Line): boolean {
  const sure = words.some(
    (word) => word.confidence >= MIN_SHORT_CONFIDENCE && /[\p{L}\d]{4}/u.test(word.text),
  )
  const length = text.replace(/[^\p{L}\d]/gu, '').length
  return sure || confidence >= (length < 4 ? MIN_SHORT_CONFIDENCE : MIN_CONFIDENCE)
}
