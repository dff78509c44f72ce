import { isPrompt } from '../../shared/messages.ts'
import { askForChore, type Chore } from './chores.ts'
import { conversationOf } from './conversation-of.ts'
import type { Session } from './session.ts'
import { titleFrom } from './title.ts'

const SYSTEM =
  'You write titles. Reply with the title alone: two to six words, in the language of the request.'
/** A shorter prompt is its own best title. */
const MIN_PROMPT_CHARS = 48
const MAX_PROMPT_CHARS = 600
const MAX_TITLE_TOKENS = 24

/** Has the model name sessions whose first prompt is too long for a row. */
export const titler: Chore = {
  name: 'title',
  // Another model than the session's would have to be loaded for the title alone.
  afterTask: ({ log, tasks }) => tasks.lastOnOwnModel && log.state.task?.outcome?.outcome === 'completed',
  run: nameSession,
}

async function nameSession(session: Session, signal: AbortSignal): Promise<void> {
  const { log, host } = session
  const { settings, error } = host.settings()
  const untitled = (): boolean => log.state.titleBy === 'prompt' && !session.deleted
  if (
    !settings.titles ||
    error !== null ||
    !untitled() ||
    session.parent !== null ||
    log.state.frameId === null
  )
    return
  const prompt = conversationOf(session).messages.find(isPrompt)
  if (prompt === undefined || prompt.text.length < MIN_PROMPT_CHARS) return
  const text = `Request:\n${prompt.text.slice(0, MAX_PROMPT_CHARS)}\n\nWrite a short title for this request.`
  const reply = await askForChore(
    session,
    { source: 'title', system: SYSTEM, text, maxOutput: MAX_TITLE_TOKENS },
    signal,
  )
  if (signal.aborted || !untitled()) return
  // A reply that is no title keeps the prompt's words, and is not asked for again.
  const title = (reply.whole && tidyTitle(reply.text)) || log.state.title
  log.record({ type: 'titled', title, by: 'model' })
}

export function tidyTitle(reply: string): string | null {
  const line = reply.trim().split('\n', 1)[0] ?? ''
  const title = line.replace(/^[#*\s]*title:/i, '').replace(/^[#*`"'“\s]+|[*`"'”.\s]+$/g, '')
  return /\p{L}/u.test(title) && title.split(/\s+/).length <= 10 ? titleFrom(title) : null
}
