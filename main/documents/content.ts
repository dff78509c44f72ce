import type { DocumentFormat } from '../../shared/documents.ts'

/** A file, and what the model and the user call it. */
export interface Source {
  path: string
  name: string
}

/** A page, a sheet or a slide. */
export interface Part {
  /** A sheet's name, or that the part is hidden. */
  title?: string
  text: string
  /** A page that is a picture, which OCR has yet to read. */
  scan?: boolean
}

export interface Content {
  /** Attached `text` is read as a document of one part. */
  format: DocumentFormat | 'text'
  parts: Part[]
  /** What a reader has to know about the whole. */
  note?: string
}

export const MAX_CONTENT_CHARS = 20_000_000

/** What a scanned page is taken to hold until OCR has read it. */
export const SCANNED_CHARS = 2000

export function tableRow(cells: string[]): string {
  return cells.map((cell) => cell.trim().replace(/\s*\n\s*/g, ' / ')).join(' | ')
}
