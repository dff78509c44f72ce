/** Parsed documents, kept in memory only, so that reading one in parts parses it once. */
import { stat } from 'node:fs/promises'
import { runIsolated } from '../isolate/isolate.ts'
import type { Source } from './content.ts'
import { Document, type Reader } from './document.ts'

interface Entry {
  version: string
  document: Document
  chars: number
  expiry: NodeJS.Timeout
}

const MAX_CHARS = 30_000_000
/** What a page is counted as at least, since a scan's text comes later. */
const PART_CHARS = 2000
/** A slow model can take many minutes over one part. */
const KEPT_MS = 30 * 60_000

/** By path, the least recently used first. */
const entries = new Map<string, Entry>()

export async function openDocument({ path, name }: Source, { signal, output }: Reader): Promise<Document> {
  const { size, mtimeMs, ctimeMs, ino } = await stat(path)
  const version = [size, mtimeMs, ctimeMs, ino].join()
  const known = entries.get(path)
  if (known?.version === version) return keep(path, version, known.document)
  const content = await runIsolated(
    'parse-document',
    { path, name },
    {
      doing: `Reading ${name}`,
      signal,
      onProgress({ done, total }) {
        if (done % 10 === 0) output(`Reading page ${done} of ${total} in ${name}`)
      },
    },
  )
  return keep(path, version, new Document(content))
}

/** An entry does not know who read it, so erasing any session forgets them all. */
export function forgetDocuments(): void {
  for (const path of entries.keys()) drop(path)
}

function keep(path: string, version: string, document: Document): Document {
  drop(path)
  const chars = document.content.parts.reduce((sum, { text }) => sum + Math.max(text.length, PART_CHARS), 0)
  let total = [...entries.values()].reduce((sum, entry) => sum + entry.chars, chars)
  for (const [oldest, entry] of entries) {
    if (total <= MAX_CHARS) break
    total -= entry.chars
    drop(oldest)
  }
  entries.set(path, { version, document, chars, expiry: setTimeout(() => drop(path), KEPT_MS).unref() })
  return document
}

function drop(path: string): void {
  clearTimeout(entries.get(path)?.expiry)
  entries.delete(path)
}
