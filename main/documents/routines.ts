/** The isolate's routines for documents. Each loads only the parser that it needs. */
import { readFile, stat } from 'node:fs/promises'
import { extname } from 'node:path'
import type { DocumentAttachment } from '../../shared/attachments.ts'
import { PART_NAMES, type QueryView } from '../../shared/documents.ts'
import { counted } from '../../shared/wording.ts'
import type { RoutineContext } from '../isolate/protocol.ts'
import { countLines } from '../workspace/line-ends.ts'
import { type Content, SCANNED_CHARS, type Source } from './content.ts'
import { readContent } from './open.ts'
import { checkSize } from './recognise.ts'
import type { Question } from './tables/query.ts'

/** Reading more unasked would keep the user waiting for what may not be needed. */
const MAX_SHORT_CHARS = 4000

async function bytesOf({ path, name }: Source): Promise<Buffer> {
  checkSize(name, (await stat(path)).size)
  return readFile(path)
}

export async function parseDocument(source: Source, { progress }: RoutineContext): Promise<Content> {
  return readContent(source.name, await bytesOf(source), (done, total) => progress({ done, total }))
}

export async function summariseDocument(
  { name, bytes }: { name: string; bytes: Uint8Array },
  { progress }: RoutineContext,
): Promise<Pick<DocumentAttachment, 'format' | 'summary' | 'short'>> {
  const { format, parts } = await readContent(name, Buffer.from(bytes), (done, total) =>
    progress({ done, total }),
  )
  const chars = parts.reduce((sum, { text, scan }) => sum + (scan ? SCANNED_CHARS : text.length), 0)
  const length = chars <= MAX_SHORT_CHARS && ({ short: true } as const)
  if (format !== 'text') return { format, summary: counted(parts.length, PART_NAMES[format]), ...length }
  const extension = extname(name).slice(1).toLowerCase()
  return {
    format: ['csv', 'tsv'].includes(extension) ? extension : format,
    summary: counted(countLines(parts[0]?.text ?? ''), 'line'),
    ...length,
  }
}

export async function recognisePage({ page, ...source }: Source & { page: number }): Promise<string> {
  const { picturesOf } = await import('./pdf.ts')
  const { recognise } = await import('../ocr/recognise.ts')
  const texts: string[] = []
  for (const picture of await picturesOf(source.name, await bytesOf(source), page))
    texts.push(await recognise(picture))
  return texts.join('\n')
}

export async function queryTables(input: Source & Question): Promise<QueryView> {
  const { queryFile } = await import('./tables/query.ts')
  return queryFile(input.name, await bytesOf(input), input)
}
