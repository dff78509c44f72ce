import { PAGE_MESSAGES, type TranscriptItem } from '../../shared/transcript.ts'
import { showError } from './actions.ts'
import { send } from './bridge.ts'
import { useStore } from './store.ts'

/** For a jump, which goes on until it has found its item. */
export const LONG_PAGE_MESSAGES = 400

let asked: { request: string; done: Promise<void> } | null = null

/** Puts the page before the open session's first item in front of it. */
export async function loadEarlier(messages = PAGE_MESSAGES): Promise<void> {
  const { view } = useStore.getState()
  if (view === null || view.earlier === null) return
  const { id: session, earlier: end } = view
  const request = `${session} ${end}`
  if (asked?.request !== request) asked = { request, done: fetchPage(session, end, messages) }
  await asked.done
}

async function fetchPage(session: string, end: number, messages: number): Promise<void> {
  const reply = await send({ type: 'session.earlier', session, end, messages })
  if (asked?.request === `${session} ${end}`) asked = null
  const { view: now } = useStore.getState()
  if (now?.id !== session || now.earlier !== end) return
  if (!reply.ok) return showError(reply.error.message)
  const { items, earlier } = reply.value
  useStore.setState({ view: { ...now, items: [...items, ...now.items], earlier } })
}

/** Loads pages until the open session has such an item, or no more. False if a page failed or the session was left. */
export async function loadBackTo(wanted: (item: TranscriptItem) => boolean): Promise<boolean> {
  for (let { view } = useStore.getState(); view !== null; ) {
    if (view.earlier === null || view.items.some(wanted)) return true
    await loadEarlier(LONG_PAGE_MESSAGES)
    const { view: now } = useStore.getState()
    view = now?.id === view.id && now.earlier !== view.earlier ? now : null
  }
  return false
}
