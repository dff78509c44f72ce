import { useEffect, useState, useSyncExternalStore } from 'react'
import type { SessionStatus } from '../../shared/limit-commands.ts'
import { send } from '../store/bridge.ts'
import { useApp, useStore } from '../store/store.ts'

const SECOND_MS = 1_000
/** A timer stands still while the machine sleeps, so a distant deadline is looked at this often. */
const LOOK_SECS = 30

function onVisibility(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener)
  return () => document.removeEventListener('visibilitychange', listener)
}

/** How long until time alone changes what is drawn, if it does. */
function waitOf({ report: { time }, deadlinePassed }: SessionStatus, clocks: boolean): number | null {
  if (clocks && time.task_elapsed_secs !== 'unknown') return SECOND_MS
  if (time.deadline === 'none' || deadlinePassed) return null
  return clocks ? SECOND_MS : Math.min(time.deadline.left_secs + 1, LOOK_SECS) * SECOND_MS
}

/** The open session's status, kept up while the window is visible. With `clocks`, its seconds count too. */
export function useStatus(session: string, { clocks = false } = {}): SessionStatus | null {
  const [status, setStatus] = useState<SessionStatus | null>(null)
  const visible = useSyncExternalStore(onVisibility, () => !document.hidden)
  const state = useStore(({ view }) => view?.state)
  const settings = useApp((app) => app.settings)
  // Other sessions spend from the daily ceiling, and their rows change as they do.
  const rows = useApp((app) => (clocks && app.settings.daily_tokens !== null ? app.rows : null))

  // biome-ignore lint/correctness/useExhaustiveDependencies: the status is read again when these change
  useEffect(() => {
    if (!visible) return
    let latest = 0
    let timer: ReturnType<typeof setTimeout> | undefined
    async function read(): Promise<void> {
      const mine = ++latest
      clearTimeout(timer)
      const reply = await send({ type: 'session.status', session })
      if (mine !== latest || !reply.ok) return
      setStatus(reply.value)
      const wait = waitOf(reply.value, clocks)
      if (wait !== null) timer = setTimeout(read, wait)
    }
    void read()
    window.addEventListener('focus', read)
    return () => {
      latest += 1
      clearTimeout(timer)
      window.removeEventListener('focus', read)
    }
  }, [session, clocks, visible, state, settings, rows])

  return status
}
