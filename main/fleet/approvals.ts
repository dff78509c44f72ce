/** Where approvals are kept: a session's in its root's log, and a project's with its settings. */

import { randomUUID } from 'node:crypto'
import type { ListedApproval } from '../../shared/approvals.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { lentPaths } from '../extensions/lent.ts'
import { rulesIn } from '../extensions/loadout.ts'
import type { Permissions } from '../guardrails/guard.ts'
import type { Store } from '../store/store.ts'
import { placesOf } from './briefing.ts'
import type { Fleet } from './fleet.ts'
import { siteOf } from './project.ts'
import type { Session } from './session.ts'

/** A tree shares one list, so that a child never has more than its parent. */
export function permissionsOf(session: Session): Permissions {
  const { host, root } = session
  const { log } = root
  const project = log.state.project ?? ''
  const ofProject = () => host.store.projects.read(project).approvals
  return {
    rules: () => rulesIn(host.dataDir, siteOf(session), host.settings()),
    origin: () => (log.state.worktree ? project : undefined),
    lent: () => lentPaths(placesOf(session)),
    grants: () => [...log.state.approvals, ...ofProject()].map(({ grant }) => grant),
    grant(grant, scope) {
      const id = randomUUID()
      if (scope === 'session') log.record({ type: 'approval-granted', id, grant })
      else host.store.projects.update(project, { approvals: [...ofProject(), { id, grant, at: host.now() }] })
    },
  }
}

/** Newest first. */
export function listApprovals(fleet: Fleet, { projects }: Store): ListedApproval[] {
  const ofSessions = fleet
    .rows()
    .flatMap(({ id, title }) =>
      fleet
        .get(id)
        .log.state.approvals.map((each) => ({ ...each, scope: 'session', holder: title }) as const),
    )
  const ofProjects = projects
    .paths()
    .flatMap((holder) =>
      projects.read(holder).approvals.map((each) => ({ ...each, scope: 'project', holder }) as const),
    )
  return [...ofSessions, ...ofProjects].sort((a, b) => b.at - a.at)
}

export function revokeApproval(fleet: Fleet, { projects }: Store, id: string): void {
  const holds = ({ approvals }: { approvals: { id: string }[] }): boolean =>
    approvals.some((each) => each.id === id)
  const session = fleet
    .rows()
    .map((row) => fleet.get(row.id))
    .find(({ log }) => holds(log.state))
  const project = projects.paths().find((path) => holds(projects.read(path)))
  if (session) session.log.record({ type: 'approval-revoked', id })
  else if (project === undefined) throw new FlotillaError('input', 'That approval has already been revoked.')
  else
    projects.update(project, { approvals: projects.read(project).approvals.filter((each) => each.id !== id) })
}
