import type { SearchHit } from '../../shared/commands.ts'
import type { Message } from '../../shared/messages.ts'
import { noteIn } from '../../shared/notes.ts'
import type { Database } from './database.ts'

type Passage = Pick<SearchHit, 'key' | 'role'> & { text: string }

const MAX_HITS = 50
const MAX_PROMPTS = 100
const BEFORE_CHARS = 40
const AFTER_CHARS = 120
const IS_DELETED = `WITH RECURSIVE line (id) AS (
  VALUES (?) UNION SELECT state ->> 'parent' FROM sessions JOIN line USING (id))
  SELECT 1 FROM line JOIN sessions USING (id) WHERE state ->> 'deleted'`
const IS_LIVE_ROOT = "NOT state ->> 'deleted' AND state ->> 'parent' IS NULL AND state ->> 'api' IS NULL"

/** What of a message can be searched: all but thoughts and the kernel's notes. */
export function passagesOf(message: Message): Passage[] {
  const { id, text } = message
  if (message.role === 'tool') return [{ key: message.callId, role: 'tool', text }]
  if (message.role === 'user') {
    if (message.source === 'background') return [{ key: id, role: 'tool', text: noteIn(text) }]
    return message.source === 'note'
      ? []
      : [
          {
            key: id,
            role: message.source === 'prompt' && message.reminder !== 'model' ? 'prompt' : 'tool',
            text,
          },
        ]
  }
  const calls = message.calls.map(
    (call): Passage => ({
      key: call.id,
      role: 'tool',
      text: [call.name, ...Object.values(call.arguments)].join(' '),
    }),
  )
  return text ? [{ key: `${id}:text`, role: 'answer', text }, ...calls] : calls
}

/** Passages that hold every word of the query, or every "quoted phrase". Prompts and answers go first, newest first. */
export function searchPassages(db: Database, query: string): SearchHit[] {
  const terms = [...query.replaceAll('\0', ' ').matchAll(/"([^"]+)"|\S+/g)].map(
    ([word, phrase]) => phrase ?? word,
  )
  if (terms.length === 0) return []
  const patterns = terms.map((term) => new RegExp(RegExp.escape(term), 'iu'))
  const trigrams = [...new Set(terms.flatMap(trigramsOf))].map(
    (trigram) => `"${trigram.replaceAll('"', '""')}"`,
  )
  const columns = 'session_id AS session, key, role, at, passages.text'
  const candidates = db.prepare<{ match: string }, Omit<SearchHit, 'snippet'> & { text: string }>(
    trigrams.length > 0
      ? `SELECT ${columns} FROM passage_index CROSS JOIN passages ON id = passage_index.rowid
         WHERE passage_index MATCH @match ORDER BY passage_index.rowid DESC`
      : `SELECT ${columns} FROM passages ORDER BY id DESC`,
  )
  const isDeleted = db.prepare<[string]>(IS_DELETED)
  const first = new RegExp(patterns.map(({ source }) => source).join('|'), 'iu')
  // A call and its result are one item of the transcript.
  const hits = new Map<string, SearchHit>()
  for (const { text, ...hit } of candidates.iterate({ match: trigrams.join(' ') })) {
    if (patterns.every((pattern) => pattern.test(text)) && !isDeleted.get(hit.session))
      hits.set(hit.session + hit.key, { ...hit, snippet: snippetOf(text, first) })
    if (hits.size === MAX_HITS) break
  }
  return [...hits.values()]
}

function trigramsOf(term: string): string[] {
  const characters = [...term]
  return characters.slice(2).map((_last, index) => characters.slice(index, index + 3).join(''))
}

function snippetOf(text: string, pattern: RegExp): SearchHit['snippet'] {
  const { 0: match = '', index = 0 } = pattern.exec(text) ?? {}
  const start = Math.max(0, index - BEFORE_CHARS)
  const end = index + match.length
  const tidy = (part: string): string => part.toWellFormed().replace(/\s+/g, ' ')
  return [
    (start > 0 ? '…' : '') + tidy(text.slice(start, index)),
    tidy(match),
    tidy(text.slice(end, end + AFTER_CHARS)),
  ]
}

/** What the user has typed, newest first, with the session's own before the rest. A child's prompts are a model's. */
export function recentPrompts(db: Database, sessionId: string | null): string[] {
  // Each reads an index from its end and stops when it has enough, whatever the number of sessions.
  const newest = (index: string, which: string, order: string): string[] =>
    db
      .prepare<{ sessionId: string | null }, string>(
        `SELECT text FROM passages INDEXED BY ${index} CROSS JOIN sessions ON sessions.id = session_id
         WHERE ${which} AND role = 'prompt' AND text != '' AND ${IS_LIVE_ROOT}
         ORDER BY ${order} DESC LIMIT ${MAX_PROMPTS}`,
      )
      .pluck()
      .all({ sessionId })
  const own = newest('passages_by_session', 'session_id = @sessionId', 'seq')
  const others = newest('passages_by_role', 'session_id IS NOT @sessionId', 'passages.id')
  return [...new Set([...own, ...others].slice(0, MAX_PROMPTS))]
}
