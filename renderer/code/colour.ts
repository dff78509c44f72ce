/** Has code coloured by a worker, which lasts only while there is some to colour. */
import type { Span } from './highlight.ts'

/** Longer code stays plain, since each span is an element. */
export const MAX_COLOURED_CHARS = 20_000
/** Its compiled grammars take tens of megabytes. */
const IDLE_MS = 20_000

export interface ColourRequest {
  id: number
  code: string
  language: string
}

export interface ColourAnswer {
  id: number
  spans: Span[] | null
}

const waiting = new Map<number, (spans: Span[] | null) => void>()
let worker: Worker | null = null
let idle: ReturnType<typeof setTimeout> | undefined
let lastId = 0

/** Spans that join to exactly `code`, or null for code that stays plain. */
export async function colour(code: string, language: string): Promise<Span[] | null> {
  if (code.length > MAX_COLOURED_CHARS) return null
  clearTimeout(idle)
  worker ??= start()
  const id = ++lastId
  worker.postMessage({ id, code, language } satisfies ColourRequest)
  return new Promise((resolve) => waiting.set(id, resolve))
}

function start(): Worker {
  const started = new Worker(new URL('./highlight-worker.ts', import.meta.url), { type: 'module' })
  started.addEventListener('error', end)
  started.addEventListener('message', ({ data: { id, spans } }: MessageEvent<ColourAnswer>) => {
    waiting.get(id)?.(spans)
    waiting.delete(id)
    if (waiting.size === 0) idle = setTimeout(end, IDLE_MS)
  })
  return started
}

function end(): void {
  worker?.terminate()
  worker = null
  for (const resolve of waiting.values()) resolve(null)
  waiting.clear()
}
