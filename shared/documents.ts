/** What both sides know of documents and of the tables that `query` gives. */

export type DocumentFormat = 'pdf' | 'docx' | 'xlsx' | 'pptx'

export const MAX_DOCUMENT_BYTES = 50_000_000

export const PART_NAMES = { pdf: 'page', docx: 'page', xlsx: 'sheet', pptx: 'slide' } as const

export type TableValue = string | number | null

export interface ResultTable {
  /** Set where the result describes a file's tables, and is no answer to SQL. */
  title?: string
  columns: string[]
  rows: TableValue[][]
}

/** A `query` result as the transcript draws it. The model reads the same in the result's text. */
export interface QueryView {
  tables: ResultTable[]
  /** What was left out, and what is in doubt. */
  notes: string[]
}

/** Whether a message names a file that `query` takes, or has one attached. */
export function namesTable({
  text,
  attachments = [],
}: {
  text: string
  attachments?: { name: string }[]
}): boolean {
  return [text, ...attachments.map(({ name }) => name)].some((words) => /\.(csv|tsv|xls[xm])\b/i.test(words))
}

/** Whether a note says that the result may be wrong. */
export function isDoubt(note: string): boolean {
  return note.includes('In doubt:')
}
