/** Opens a document by what its bytes are. Everything here parses, so it runs only in the isolate. */
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { decodeText } from '../workspace/encoding.ts'
import { type Content, MAX_CONTENT_CHARS } from './content.ts'
import { readDocx } from './office/docx.ts'
import { OfficePackage } from './office/package.ts'
import { readPptx } from './office/pptx.ts'
import { readXlsx } from './office/xlsx.ts'
import {
  checkSize,
  containerOf,
  formatOfName,
  isDocument,
  refuse,
  refuseBroken,
  refuseLocked,
} from './recognise.ts'

const READERS = { docx: readDocx, xlsx: readXlsx, pptx: readPptx }
const OLD_FORMATS = [
  ['WordDocument', 'Word file (.doc)', '.docx'],
  ['PowerPoint Document', 'PowerPoint file (.ppt)', '.pptx'],
  ['Workbook', 'Excel file (.xls)', '.xlsx'],
] as const

export async function readContent(
  name: string,
  bytes: Buffer,
  onPage: (done: number, total: number) => void = () => {},
): Promise<Content> {
  checkSize(name, bytes.length)
  const content = await asDamage(name, async (): Promise<Content> => {
    const container = containerOf(name, bytes)
    if (container === 'pdf') return (await import('./pdf.ts')).readPdf(name, bytes, onPage)
    if (container === null && !isDocument(name, bytes)) {
      const text = decodeText(bytes)?.text ?? refuse(name, 'is not an image, a document or text.')
      return { format: 'text', parts: [{ text }] }
    }
    const file = openOffice(name, bytes)
    return READERS[file.format](file)
  })
  if (content.parts.reduce((sum, { text }) => sum + text.length, 0) > MAX_CONTENT_CHARS)
    refuse(name, `holds over ${MAX_CONTENT_CHARS / 1e6} million characters, too many to read.`)
  return content
}

export function openOffice(name: string, bytes: Buffer): OfficePackage {
  const container = containerOf(name, bytes)
  if (container === 'zip') return new OfficePackage(name, bytes)
  if (container === null)
    refuse(
      name,
      `is no ${formatOfName(name)?.toUpperCase() ?? 'Office'} file: its content is something else.`,
    )
  const holds = (stream: string): boolean => bytes.includes(stream, 0, 'utf16le')
  if (holds('EncryptedPackage')) refuseLocked(name)
  const [, what, wanted] = OLD_FORMATS.find(([stream]) => holds(stream)) ?? [
    '',
    'Office file',
    '.docx, .xlsx or .pptx',
  ]
  return refuse(name, `is an old ${what}, which cannot be read. A copy saved as ${wanted} can.`)
}

/** A parser's own error becomes a refusal that names the file. */
export async function asDamage<Value>(name: string, parse: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await parse()
  } catch (error) {
    if (error instanceof FlotillaError) throw error
    return refuseBroken(name, messageOf(error))
  }
}
