import type { SearchHit } from '../../shared/commands.ts'
import type { Message } from '../../shared/messages.ts'
import { noteIn } from '../../shared/notes.ts'
import type { Database } from './database.ts'

type Passage = Pick<SearchHit, 'key' | 'role'> & { text: string }

const MAX_HITS = 50
const MAX_PROMPTS = 100
const BEFORE_CHARS = 40
const AFTER_CHARS = 120
const DELETED_SESSIONS = `WITH RECURSIVE gone (id) AS (
  SELECT id FROM sessions WHERE state ->> 'deleted'
  UNION SELECT sessions.id FROM sessions JOIN gone ON state ->> 'parent' = gone.id) SELECT id FROM gone`
const LIVE_ROOTS = `SELECT id FROM sessions
  WHERE NOT state ->> 'deleted' AND state ->> 'parent' IS NULL AND state ->> 'api' IS NULL`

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
  const narrowed =
    trigrams.length > 0 ? 'id IN (SELECT rowid FROM passage_index WHERE passage_index MATCH @match)' : 'true'
  const candidates = db.prepare<
    { tools: number; match: string },
    Omit<SearchHit, 'snippet'> & { text: string }
  >(
    `SELECT session_id AS session, key, role, at, text FROM passages
     WHERE ${narrowed} AND (role = 'tool') = @tools AND session_id NOT IN (${DELETED_SESSIONS}) ORDER BY id DESC`,
  )
  const first = new RegExp(patterns.map(({ source }) => source).join('|'), 'iu')
  // A call and its result are one item of the transcript.
  const hits = new Map<string, SearchHit>()
  for (const tools of [0, 1]) {
    for (const { text, ...hit } of candidates.iterate({ tools, match: trigrams.join(' ') })) {
      if (hits.size === MAX_HITS) break
      if (patterns.every((pattern) => pattern.test(text)))
        hits.set(hit.session + hit.key, { ...hit, snippet: snippetOf(text, first) })
    }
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
  const texts = db
    .prepare<[string | null], string>(
      `SELECT text FROM passages WHERE role = 'prompt' AND text != '' AND session_id IN (${LIVE_ROOTS})
       ORDER BY session_id IS ? DESC, id DESC LIMIT ${MAX_PROMPTS}`,
    )
    .pluck()
    .all(sessionId)
  return [...new Set(texts)]
}
