/** Tells a document from its name and its first bytes. Nothing here parses, so it can run anywhere. */
import { open } from 'node:fs/promises'
import { extname } from 'node:path'
import { type DocumentFormat, MAX_DOCUMENT_BYTES } from '../../shared/documents.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { describeSize } from '../workspace/text-file.ts'

const FORMATS = new Map<string, DocumentFormat>([
  ['.pdf', 'pdf'],
  ['.docx', 'docx'],
  ['.docm', 'docx'],
  ['.xlsx', 'xlsx'],
  ['.xlsm', 'xlsx'],
  ['.pptx', 'pptx'],
  ['.pptm', 'pptx'],
])
export const DOCUMENT_EXTENSIONS: string[] = [...FORMATS.keys(), '.doc', '.xls', '.ppt']
const OLD_OFFICE = /\.(doc|xls|ppt)$/i
const COMPOUND_FILE = Buffer.from('d0cf11e0a1b11ae1', 'hex')

const HEAD_BYTES = 1024

export function formatOfName(name: string): DocumentFormat | null {
  return FORMATS.get(extname(name).toLowerCase()) ?? null
}

/** A `compound` file is an old Office file, or a new one with a password. */
export function containerOf(name: string, bytes: Uint8Array): 'pdf' | 'zip' | 'compound' | null {
  const head = Buffer.from(bytes.subarray(0, HEAD_BYTES))
  if (head.subarray(0, 8).equals(COMPOUND_FILE)) return 'compound'
  if (head.toString('latin1', 0, 4) === 'PK\x03\x04') return 'zip'
  // Readers allow other bytes before a PDF's mark, but so may a text that only quotes it.
  const mark = head.indexOf('%PDF-')
  return mark === 0 || (mark > 0 && formatOfName(name) === 'pdf') ? 'pdf' : null
}

/** Whether the file is to be read, or refused, as a document. Exports named `.xls` or `.doc` are often text. */
export function isDocument(name: string, head: Uint8Array): boolean {
  const container = containerOf(name, head)
  return container === 'pdf' || formatOfName(name) !== null || (container !== null && OLD_OFFICE.test(name))
}

export async function isDocumentFile({ path, name }: { path: string; name: string }): Promise<boolean> {
  await using file = await open(path)
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0)
  return isDocument(name, buffer.subarray(0, bytesRead))
}

export function checkSize(name: string, size: number): void {
  if (size === 0) refuse(name, 'is empty.')
  if (size > MAX_DOCUMENT_BYTES)
    refuse(
      name,
      `is ${describeSize(size)}, over the limit of ${describeSize(MAX_DOCUMENT_BYTES)} for a document.`,
    )
}

export function refuse(name: string, cause: string): never {
  throw new FlotillaError('input', `${name} ${cause}`)
}

export function refuseLocked(name: string): never {
  refuse(name, 'is locked with a password. A copy saved without one can be read.')
}

export function refuseBroken(name: string, detail: string): never {
  refuse(name, `is damaged or incomplete, and cannot be read: ${detail.replace(/\.?(\n.*)?$/s, '')}.`)
}
