/** What the benchmark does in the window. Each function runs there from its source, and so stands alone. */
import type { Bridge } from '../../../shared/commands.ts'

declare const flotilla: Bridge

/** Resolves, with the time since the epoch, after the first frame that has an element with the text in sight. */
export function painted({ selector, text = '' }: { selector: string; text?: string }): Promise<number> {
  const inSight = (element: Element): boolean =>
    element.textContent.includes(text) &&
    element.checkVisibility({ visibilityProperty: true }) &&
    element.getBoundingClientRect().top < innerHeight
  return new Promise((resolve) => {
    const look = (): unknown =>
      [...document.querySelectorAll(selector)].some(inSight)
        ? setTimeout(() => resolve(Date.now()))
        : requestAnimationFrame(look)
    requestAnimationFrame(look)
  })
}

/** Scrolls the rail to a session's row, clicks it, and returns when that was. */
export async function clickRow(session: string): Promise<number> {
  const find = (): HTMLElement | null => document.querySelector(`[data-drop-session="${session}"] button`)
  const list = document.querySelector('.rail-list')
  for (let top = 0; list && !find() && top < list.scrollHeight; top += list.clientHeight) {
    list.scrollTop = top
    await new Promise((resolve) => setTimeout(resolve, 100))
  }
  const clickedAt = Date.now()
  find()?.click()
  return clickedAt
}

/** Puts a query into the open palette, and returns how long it took for its answer to be drawn. */
export async function searchInPalette(query: string): Promise<number> {
  const frame = (): Promise<unknown> => new Promise(requestAnimationFrame)
  const busy = (): boolean => document.querySelector('.palette [aria-busy="true"]') !== null
  document.querySelector<HTMLInputElement>('.palette input')?.select()
  const start = performance.now()
  document.execCommand('insertText', false, query)
  do await frame()
  while (busy())
  await new Promise((resolve) => setTimeout(resolve))
  return performance.now() - start
}

/** How long the main process takes to answer a search. */
export async function searchAlone(query: string): Promise<number> {
  const start = performance.now()
  await flotilla.send({ type: 'search.messages', query })
  return performance.now() - start
}

/** The focus stays in the composer. */
export function jumpToLatest(): void {
  document.querySelector<HTMLElement>('.transcript-jump')?.click()
  document.querySelector<HTMLElement>('.composer textarea')?.focus()
}

export async function send(command: Parameters<Bridge['send']>[0]): Promise<void> {
  const reply = await flotilla.send(command)
  if (!reply.ok) throw new Error(reply.error.message)
}

export interface Smoothness {
  /** The lengths of the tasks over 50 ms, which are all that Chromium reports. */
  longTasks: number[]
  /** From each key's arrival at the browser to the end of the next frame's work. */
  keys: number[]
  /** How many of them came while the transcript was scrolled away from its end. */
  keysAway: number
  /** How much was streamed into the open session, and how its task ended. */
  chars: number
  outcome: string
}

/** Resolves once the open session's task has started and ended. */
export function watchTask(): Promise<Smoothness> {
  const seen: Smoothness = { longTasks: [], keys: [], keysAway: 0, chars: 0, outcome: '' }
  const observer = new PerformanceObserver((list) => {
    seen.longTasks.push(...list.getEntries().map(({ duration }) => duration))
  })
  observer.observe({ type: 'longtask' })
  function onKey({ timeStamp }: Event): void {
    requestAnimationFrame(() => setTimeout(() => seen.keys.push(performance.now() - timeStamp)))
    if (document.querySelector('.transcript-jump')) seen.keysAway += 1
  }
  addEventListener('keydown', onKey, true)
  return new Promise((resolve) => {
    const unsubscribe = flotilla.subscribe((push) => {
      if (push.type !== 'event') return
      if (push.event.type === 'streamed') seen.chars += push.event.text.length
      if (push.event.type !== 'task-ended') return
      seen.outcome = push.event.outcome === 'failed' ? push.event.error.message : push.event.outcome
      unsubscribe()
      // Drawing the finished reply, and colouring its code, count too.
      setTimeout(() => {
        observer.disconnect()
        removeEventListener('keydown', onKey, true)
        resolve(seen)
      }, 700)
    })
  })
}
