import { extractFormFields, extractImages, getDocumentProxy, getResolvedPDFJS, inspectPages } from 'unpdf'
import type { Pixels } from '../ocr/recognise.ts'
import type { Content, Part } from './content.ts'
import { refuse, refuseLocked } from './recognise.ts'

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>
type Page = Awaited<ReturnType<Pdf['getPage']>>

const MAX_PAGES = 5000
const MAX_IMAGE_PIXELS = 120_000_000
/** A scan often has a little real text: a stamp, or a page number. */
const MAX_STAMP_CHARS = 200
const MIN_SCAN_COVERAGE = 0.4
/** A gap of this many letter heights parts two columns. */
const COLUMN_GAP = 1.1
/** Smaller pictures are rules and bullets. */
const MIN_PICTURE_PIXELS = 2000

async function withPdf<Value>(
  name: string,
  bytes: Buffer,
  use: (pdf: Pdf) => Promise<Value>,
): Promise<Value> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), {
    verbosity: 0,
    maxImageSize: MAX_IMAGE_PIXELS,
    isOffscreenCanvasSupported: false,
    isImageDecoderSupported: false,
  }).catch((error) => {
    if (error?.name === 'PasswordException') refuseLocked(name)
    throw error
  })
  try {
    return await use(pdf)
  } finally {
    await pdf.loadingTask.destroy()
  }
}

export function readPdf(
  name: string,
  bytes: Buffer,
  onPage: (done: number, total: number) => void,
): Promise<Content> {
  return withPdf(name, bytes, async (pdf) => {
    if (pdf.numPages > MAX_PAGES) refuse(name, `has ${pdf.numPages} pages, over the limit of ${MAX_PAGES}.`)
    // What was typed into a form is no part of a page's text.
    const fields = (await extractFormFields(pdf)).filter(({ value }) => value && value !== 'Off')
    const parts: Part[] = []
    for (let number = 1; number <= pdf.numPages; number++) {
      onPage(number, pdf.numPages)
      const page = await pdf.getPage(number)
      const text = await textOf(page)
      const scan = await isScan(pdf, page, text.trim().length)
      const filled = fields
        .filter(({ pageNumber }) => (pageNumber ?? 1) === number)
        .map((field) => `[field ${field.name}: ${field.value}]`)
      parts.push({ text: [text, ...filled, ...(await commentsOf(page))].join('\n'), ...(scan && { scan }) })
      page.cleanup()
    }
    return { format: 'pdf', parts }
  })
}

async function textOf(page: Page): Promise<string> {
  let text = ''
  let last: { end: number; y: number } | null = null
  for (const item of (await page.getTextContent()).items) {
    if (!('str' in item)) continue
    const [, skew = 0, , , x = 0, y = 0]: number[] = item.transform
    if (item.str.trim() === '') text += item.str && ' '
    else {
      const level = last !== null && skew === 0 && Math.abs(y - last.y) < item.height / 2
      if (level && last && x - last.end > item.height * COLUMN_GAP) text = `${text.trimEnd()} | `
      text += item.str
      last = { end: x + item.width, y }
    }
    if (item.hasEOL) {
      text += '\n'
      last = null
    }
  }
  return text
}

async function commentsOf(page: Page): Promise<string[]> {
  const annotations: { subtype: string; contentsObj?: { str: string } }[] = await page.getAnnotations()
  return annotations.flatMap(({ subtype, contentsObj }) =>
    contentsObj?.str && !['Popup', 'Link', 'Widget'].includes(subtype) ? `[comment: ${contentsObj.str}]` : [],
  )
}

async function isScan(pdf: Pdf, page: Page, chars: number): Promise<boolean> {
  // Looking for pictures decodes them, which a page with no text can leave to its OCR.
  if (chars === 0) return true
  if (chars > MAX_STAMP_CHARS) return false
  const [seen] = (await inspectPages(pdf, { pages: [page.pageNumber] })).pages
  return seen !== undefined && seen.invisibleTextLength === 0 && seen.imageCoverage >= MIN_SCAN_COVERAGE
}

/** The pictures of a page, upright and from the top down. */
export function picturesOf(name: string, bytes: Buffer, number: number): Promise<Pixels[]> {
  return withPdf(name, bytes, async (pdf) => {
    const page = await pdf.getPage(number)
    const turns = (Math.round((page.rotate - (await angleOfPictures(page))) / 90) + 4) % 4
    const images = (await extractImages(pdf, number))
      .filter(({ width, height }) => width * height >= MIN_PICTURE_PIXELS)
      .sort((a, b) => b.bounds.y + b.bounds.height - (a.bounds.y + a.bounds.height))
    // Some scanners store a page in strips, which cut through its lines.
    const strips = Map.groupBy(images, ({ width, bounds }) => `${width} ${Math.round(bounds.x)}`)
    return [...strips.values()].map((group) => {
      const data = onWhite(Buffer.concat(group.map((image) => image.data)))
      const height = group.reduce((sum, image) => sum + image.height, 0)
      let picture: Pixels = { data, width: data.length / 4 / height, height, channels: 4 }
      for (let turn = 0; turn < turns; turn++) picture = quarterTurn(picture)
      return picture
    })
  })
}

/** By how many degrees, anticlockwise, the page turns its largest picture as it paints it. */
async function angleOfPictures(page: Page): Promise<number> {
  const { OPS, Util } = await getResolvedPDFJS()
  const { fnArray, argsArray } = await page.getOperatorList()
  const identity = [1, 0, 0, 1, 0, 0]
  const saved: number[][] = []
  let matrix = identity
  let largest = { area: 0, angle: 0 }
  for (const [index, step] of fnArray.entries()) {
    if (step === OPS.save || step === OPS.paintFormXObjectBegin) saved.push(matrix)
    if (step === OPS.restore || step === OPS.paintFormXObjectEnd) matrix = saved.pop() ?? identity
    if (step === OPS.transform) matrix = Util.transform(matrix, argsArray[index])
    if (step === OPS.paintFormXObjectBegin) matrix = Util.transform(matrix, argsArray[index][0] ?? identity)
    if (step !== OPS.paintImageXObject && step !== OPS.paintImageMaskXObject) continue
    const [a = 1, b = 0, c = 0, d = 1] = matrix
    const area = Math.abs(a * d - b * c)
    if (area > largest.area) largest = { area, angle: (Math.atan2(b, a) * 180) / Math.PI }
  }
  return largest.angle
}

function quarterTurn({ data, width, height }: Pixels): Pixels {
  const from = new Uint32Array(new Uint8Array(data).buffer)
  const to = new Uint32Array(from.length)
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) to[x * height + height - 1 - y] = from[y * width + x] ?? 0
  return { data: new Uint8Array(to.buffer), width: height, height: width, channels: 4 }
}

/** A scanner's text layer is often a mask: black, and clear everywhere else. */
function onWhite(pixels: Uint8Array): Uint8Array {
  for (let at = 0; at < pixels.length; at += 4) if (pixels[at + 3] === 0) pixels.fill(255, at, at + 4)
  return pixels
}
