/** Runs a session's hooks one at a time, and remembers how each went. */
import { homedir } from 'node:os'
import { messageOf } from '../../../shared/errors.ts'
import { DEFAULT_TIMEOUT_SECS, type HookRun } from '../../../shared/hooks.ts'
import { estimateTokens } from '../../../shared/tokens.ts'
import { readAnswer, type Wish } from '../../extensions/hooks/answer.ts'
import { runHookCommand } from '../../extensions/hooks/process.ts'
import type { LoadedHook } from '../../extensions/loadout.ts'
import { modeOf } from '../permissions.ts'
import type { Session } from '../session.ts'

export const RUNS_KEPT = 5
const PROGRESS_LOG_MS = 60_000

interface History {
  runs: HookRun[]
  failureLoggedAt: number | null
}

/** Held by the session, so that it goes when the session does. */
const histories = new WeakMap<Session, Map<string, History>>()

export function runsOf(session: Session, key: string): HookRun[] {
  return histories.get(session)?.get(key)?.runs ?? []
}

/** Never rejects. A required hook's failure is its wish to deny, and any other's is logged. */
export async function runHook(
  session: Session,
  hook: LoadedHook,
  facts: object,
  signal: AbortSignal,
): Promise<Wish[]> {
  const { host, log, folder } = session
  const { project, kind, parent, title } = log.state
  const [at, startedAt] = [host.now(), host.monotonic()]
  const history = historyOf(session, hook.key)
  const about = { session: session.id, parent, title, project, folder, kind, mode: modeOf(session.lineage) }
  let wishes: Wish[] = []
  let error: string | null = null
  try {
    const output = await runHookCommand({
      command: hook.command,
      cwd: hook.cwd ?? folder ?? homedir(),
      projects: [project ?? [], folder ?? []].flat(),
      env: { FLOTILLA_EVENT: hook.event, FLOTILLA_SESSION_ID: session.id, FLOTILLA_FOLDER: folder ?? '' },
      input: `${JSON.stringify({ event: hook.event, hook: hook.name, ...about, ...facts })}\n`,
      timeoutSecs: hook.timeout_secs ?? DEFAULT_TIMEOUT_SECS,
      dataDir: host.dataDir,
      signal,
    })
    wishes = readAnswer(output, hook)
  } catch (thrown) {
    if (signal.aborted) return []
    const cause = messageOf(thrown)
    error = thrown instanceof Error && 'code' in thrown ? `It could not start: ${cause}` : `It ${cause}`
  }
  if (error !== null && hook.required)
    wishes = [{ action: 'deny', message: `It is required, and it failed. ${error}` }]
  const now = host.monotonic()
  const told = wishes.filter(({ action }) => action !== 'notify' && action !== 'ask')
  const run = {
    at,
    ms: Math.round(now - startedAt),
    session: title,
    actions: wishes.map(({ action }) => action),
    error,
    tokens: told.reduce((sum, { message }) => sum + estimateTokens(message), 0),
  }
  history.runs = [run, ...history.runs].slice(0, RUNS_KEPT)
  const quiet =
    hook.event === 'generation_progress' && now - (history.failureLoggedAt ?? -Infinity) < PROGRESS_LOG_MS
  if (error !== null && !hook.required && !quiet) {
    history.failureLoggedAt = now
    log.recordAnyway({
      type: 'hook-acted',
      hook: hook.name,
      on: hook.event,
      action: 'failed',
      message: error,
    })
  }
  return wishes
}

function historyOf(session: Session, key: string): History {
  const all = histories.get(session) ?? new Map<string, History>()
  const history = all.get(key) ?? { runs: [], failureLoggedAt: null }
  histories.set(session, all.set(key, history))
  return history
}
