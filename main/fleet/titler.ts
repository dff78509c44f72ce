import type { Engine } from '../engine/engine.ts'
import { askAside } from './aside.ts'
import { conversationOf } from './conversation-of.ts'
import type { Fleet } from './fleet.ts'
import type { Session } from './session.ts'
import { titleFrom } from './title.ts'

const SYSTEM =
  'You write titles. Reply with the title alone: two to six words, in the language of the request.'
/** A shorter prompt is its own best title. */
const MIN_PROMPT_CHARS = 48
const MAX_PROMPT_CHARS = 600
const MAX_TITLE_TOKENS = 24

/**
 * Has the model name sessions whose first prompt is too long for a row. It works only while no task
 * wants the model, and gives way as soon as one does. Returns a function that ends it.
 */
export function startTitler(fleet: Fleet, log: (text: string) => void): () => Promise<void> {
  const wanted = new Set<Session>()
  let current: { controller: AbortController; done: Promise<void> } | null = null
  let ended = false

  function next(): void {
    const [session] = wanted
    if (session === undefined || current !== null || ended || fleet.wantsModel || fleet.paused) return
    const controller = new AbortController()
    const done = nameSession(session, controller.signal)
      .catch((error: unknown) => log(`No title was made: ${error}`))
      .then(() => {
        if (!controller.signal.aborted) wanted.delete(session)
        current = null
        next()
      })
    current = { controller, done }
  }

  const unsubscribe = fleet.subscribe((push) => {
    if (push.type !== 'event') return
    const { event } = push
    const session = fleet.find(push.session)
    if (['task-started', 'ask-closed', 'deleted'].includes(event.type)) current?.controller.abort()
    // Another model than the session's would have to be loaded for the title alone.
    if (event.type === 'task-ended' && event.outcome === 'completed' && session?.tasks.lastOnOwnModel)
      wanted.add(session)
    if (event.type === 'task-ended' || event.type === 'ask-opened') queueMicrotask(next)
  })
  return async () => {
    ended = true
    unsubscribe()
    current?.controller.abort()
    await current?.done
  }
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
  const prompt = conversationOf(session).messages.find(
    (message) => message.role === 'user' && message.source === 'prompt',
  )
  if (prompt === undefined || prompt.text.length < MIN_PROMPT_CHARS) return
  const reply = await host.withEngine(
    { ...settings, ...log.state.model },
    (engine) => askForTitle(session, engine, prompt.text, signal),
    { onlyIfLoaded: true },
  )
  if (signal.aborted || !untitled()) return
  // A reply that is no title keeps the prompt's words, and is not asked for again.
  log.record({ type: 'titled', title: tidyTitle(reply) ?? log.state.title, by: 'model' })
}

async function askForTitle(
  session: Session,
  engine: Engine,
  prompt: string,
  signal: AbortSignal,
): Promise<string> {
  const text = `Request:\n${prompt.slice(0, MAX_PROMPT_CHARS)}\n\nWrite a short title for this request.`
  const reply = await askAside(
    session,
    engine,
    { source: 'title', system: SYSTEM, text, maxOutput: MAX_TITLE_TOKENS },
    signal,
  )
  return reply.whole ? reply.text : ''
}

export function tidyTitle(reply: string): string | null {
  const line = reply.trim().split('\n', 1)[0] ?? ''
  const title = line.replace(/^[#*\s]*title:/i, '').replace(/^[#*`"'“\s]+|[*`"'”.\s]+$/g, '')
  return /\p{L}/u.test(title) && title.split(/\s+/).length <= 10 ? titleFrom(title) : null
}
