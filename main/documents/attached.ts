/** Documents that the user attaches: the check at the drop, and what the model is told. */
import { type DocumentAttachment, handleOf } from '../../shared/attachments.ts'
import { runIsolated } from '../isolate/isolate.ts'
import { checkSize } from './recognise.ts'

/** Takes PDF, DOCX, XLSX, PPTX and any text. For all else it rejects with the file's name and the cause. */
export async function checkDocument(
  name: string,
  bytes: Uint8Array,
  signal?: AbortSignal,
): Promise<Pick<DocumentAttachment, 'format' | 'summary' | 'short'>> {
  checkSize(name, bytes.length)
  return runIsolated('summarise-document', { name, bytes }, { doing: `Reading ${name}`, signal })
}

/** The text stays out of the prompt, so that a long document costs only the parts that are read. */
export function describeDocument(document: DocumentAttachment): string {
  const tables = ['csv', 'tsv', 'xlsx'].includes(document.format) ? ', and query runs SQL on it' : ''
  return `[Attached: ${document.name} (${document.summary}). With the path "${handleOf(document)}", read gives its text${tables}.]`
}
