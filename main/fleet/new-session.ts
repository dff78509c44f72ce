/** What a session that the user starts is made of. */

import type { MemoryChoices } from '../../shared/briefing.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { SessionEvent } from '../../shared/events.ts'
import { CHAT_KIND, DEFAULT_KIND } from '../../shared/kinds.ts'
import { type Limits, type LimitsPatch, NO_LIMITS } from '../../shared/limits.ts'
import type { ModelChoice } from '../../shared/models.ts'
import type { Mode } from '../../shared/settings.ts'
import type { Repository } from '../../shared/worktree.ts'
import type { FleetHost } from './host.ts'
import { findKind } from './kinds.ts'
import { checkProject } from './project.ts'
import type { Session } from './session.ts'
import { planWorktree } from './session-worktree.ts'
import type { SendOptions } from './tasks.ts'
import { titleFrom } from './title.ts'

export interface NewSession extends Pick<SendOptions, 'settings' | 'apiKey' | 'attachments'> {
  /** Ignored for a chat. */
  project: string | null
  mode: Mode
  kind?: string
  scratch?: boolean
  memories?: MemoryChoices
  /** The project's repository, if the session takes a worktree of it. */
  worktree?: Repository
  model?: ModelChoice | null
  /** Laid over the project's defaults. */
  limits?: LimitsPatch
  text: string
}

/** What a new session in the project starts with. */
export function defaultLimits({ store }: FleetHost, project: string | null): Limits {
  return project === null ? NO_LIMITS : store.projects.read(project).limits
}

/** The events that come before its first prompt. It throws if no such session can be. */
export function planSession(
  host: FleetHost,
  {
    project: folder,
    mode,
    kind = DEFAULT_KIND,
    scratch = false,
    memories = {},
    worktree,
    model,
    limits,
    text,
    attachments,
  }: NewSession,
): (session: Session) => SessionEvent[] {
  const overlay = findKind(kind, host.settings().settings)
  const project = kind === CHAT_KIND ? null : folder
  if (project !== null) checkProject(project)
  else if (kind !== CHAT_KIND) throw new FlotillaError('input', `A ${kind} session needs a project folder.`)
  const title = titleFrom(text.trim() || (attachments ?? []).map(({ name }) => name).join(', '))
  const events: SessionEvent[] = [
    { type: 'session-created', project, mode, kind, overlay, parent: null, scratch },
    { type: 'titled', title, by: 'prompt' },
  ]
  if (Object.keys(memories).length > 0) events.push({ type: 'memories-chosen', memories })
  if (model) events.push({ type: 'model-changed', model })
  if (project === null && limits?.done_check)
    throw new FlotillaError('input', 'A chat has no project to run a done check in.')
  const patch = { ...defaultLimits(host, project), ...limits }
  if (Object.values(patch).some(Boolean)) events.push({ type: 'limits-changed', patch })
  return (session) =>
    worktree && project !== null ? [...events, planWorktree(session, worktree, title)] : events
}
