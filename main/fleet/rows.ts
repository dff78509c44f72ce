import type { Ask } from '../../shared/asks.ts'
import { callSubject } from '../../shared/call-subject.ts'
import type { Progress } from '../../shared/events.ts'
import type { ToolCall } from '../../shared/messages.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { describeNextReminder } from '../../shared/reminders.ts'
import { isRunning, type SessionState } from '../../shared/session-state.ts'
import type { Mode } from '../../shared/settings.ts'
import { counted } from '../../shared/wording.ts'
import type { Worktree } from '../../shared/worktree.ts'

/** What the log does not hold. */
export interface LiveState {
  mode: Mode
  worktree?: Worktree | null
  /** A prompt is accepted and about to start. */
  starting: boolean
  paused: boolean
  progress: Progress | null
  /** The call that is running. */
  call: ToolCall | null
  jobs: number
  /** The first open ask of a descendant. */
  childAsk: Ask | null
  /** Long enough idle to be asleep. */
  rested: boolean
}

type Status = Pick<SessionRow, 'mark' | 'detail'>

const MAX_DETAIL = 160
const DOING: Record<string, string> = {
  read: 'reading',
  look: 'looking at',
  write: 'writing',
  edit: 'editing',
  search: 'searching for',
  shell: 'running',
}

/** The one rule for a session's mark. The rail, the tray, the badge and the command line all read it. */
export function rowOf(id: string, state: SessionState, live: LiveState): SessionRow {
  const { title, project, parent, kind, pinned, archived, scratch, createdAt } = state
  const { mark, detail } = statusOf(state, live)
  const inTask = isRunning(state) || live.starting
  const busy = inTask || live.jobs > 0
  const { worktree } = live
  const endpoint = endpointOf(state)
  const line = detail && oneLine(detail)
  return {
    id,
    title,
    project,
    ...(worktree && {
      worktree: { folder: worktree.folder, branch: worktree.branch, phase: worktree.phase },
    }),
    parent,
    kind,
    mode: live.mode,
    mark,
    detail: line,
    busy,
    inTask,
    ...(state.changes && { changes: state.changes }),
    pinned,
    archived,
    scratch,
    ...(endpoint !== undefined && { endpoint }),
    ...(state.api && { api: state.api }),
    createdAt,
  }
}

/** The command line can give one task another endpoint than its session's. */
function endpointOf(state: SessionState): string | null | undefined {
  const flag = isRunning(state) ? state.task?.settings?.endpoint : undefined
  return flag === undefined ? state.model?.endpoint : flag
}

function statusOf(state: SessionState, live: LiveState): Status {
  const { failure, ask, diamond } = state
  if (failure !== null) return { mark: 'failed', detail: failure }
  if (ask !== null) return { mark: 'needs-you', detail: askText(ask) }
  if (live.childAsk !== null) return { mark: 'needs-you', detail: `a child ${askText(live.childAsk)}` }
  if (diamond) return { mark: 'unseen', detail: restText(state) }
  if (isRunning(state) || live.starting) return taskStatus(live)
  if (live.jobs > 0) return { mark: 'running', detail: `${counted(live.jobs, 'job')} running` }
  return { mark: live.rested ? 'asleep' : 'idle', detail: restText(state) }
}

function restText(state: SessionState): string | null {
  return [checkText(state), describeNextReminder(state)].filter(Boolean).join(' · ') || null
}

function checkText({ task }: SessionState): string | null {
  const check = task?.outcome?.outcome === 'completed' && task.outcome.check
  if (!check) return null
  return check.met ? 'check passed' : check.runs > 0 ? 'check failing' : 'check not run'
}

export function oneLine(detail: string): string {
  return detail.slice(0, MAX_DETAIL).toWellFormed().replace(/\s+/g, ' ')
}

export function askText(ask: Ask): string {
  return ask.kind === 'approval' ? `wants to ${ask.action}` : `asks: ${ask.question}`
}

/** It depends on the phase of the progress and never on its figures, so no token changes a row. */
function taskStatus({ paused, progress, call }: LiveState): Status {
  const running = (detail: string): Status => ({ mark: 'running', detail })
  if (call !== null) return running(callText(call))
  if (paused) return { mark: 'waiting', detail: 'paused' }
  switch (progress?.phase) {
    case 'waiting':
      return { mark: 'waiting', detail: 'waiting for a slot' }
    case 'memory':
      return { mark: 'waiting', detail: 'waiting for memory' }
    case 'battery':
      return { mark: 'waiting', detail: 'paused on battery' }
    case 'queued':
      return { mark: 'waiting', detail: 'waiting for another child to finish' }
    case 'spend':
      return { mark: 'waiting', detail: 'waiting for room under the ceiling' }
    case 'worktree':
      return running('making its worktree')
    case 'set-up':
      return running('running the set-up command')
    case 'image':
      return running('reading an image')
    case 'mcp':
      return running('starting MCP servers')
    case 'compacting':
      return running('compacting')
    case 'check':
      return running('running the check')
    case 'children':
      return running(`waiting for ${counted(progress.count, 'child', 'children')}`)
    case 'loading':
      return running('loading the model')
    case 'reading':
      return running('reading the prompt')
    case 'generating':
      return running('writing a reply')
    default:
      return running('working')
  }
}

function callText(call: ToolCall): string {
  if (call.name === 'search' && !call.arguments.pattern) return 'listing files'
  return `${DOING[call.name] ?? `${call.name}:`} ${callSubject(call)}`
}
