import { app } from 'electron'
import { utcDay } from '../../shared/limits.ts'
import type { Core } from '../core.ts'
import { checkProject } from '../fleet/project.ts'
import { suggestChecks } from '../limits/suggest-check.ts'
import { Trials } from '../limits/trials.ts'
import type { Handlers } from './ipc.ts'
import type { Windows } from './windows.ts'

const DAY_MS = 86_400_000

export function limitCommands(
  { fleet, store }: Core,
  windows: Windows,
): Pick<Handlers, 'check.read' | 'check.try' | 'check.stop' | 'usage.read'> {
  const trials = new Trials(store, (project, trial) => windows.broadcast({ type: 'trial', project, trial }))
  app.on('will-quit', () => trials.stopAll())
  fleet.subscribe((push) => {
    if (push.type !== 'event' || push.event.type !== 'check-ended' || push.event.status !== 'passed') return
    const { project, worktree, limits } = fleet.get(push.session).log.state
    if (project && !worktree && limits.done_check) trials.passed(project, limits.done_check.command)
  })
  return {
    'check.read': async ({ project }) => ({
      suggested: await suggestChecks(project),
      trial: trials.read(project),
    }),
    async 'check.try'({ project, session, mode, check }) {
      checkProject(project)
      if (session !== null) return trials.run(project, check, fleet.get(session).toolbox)
      const toolbox = fleet.spareToolbox(project, mode)
      await trials.run(project, check, toolbox).finally(() => toolbox.stopJobs())
    },
    'check.stop': ({ project }) => trials.stop(project),
    'usage.read'({ days: count }) {
      const first = Date.now() - (count - 1) * DAY_MS
      const days = Array.from({ length: count }, (_, index) => utcDay(first + index * DAY_MS))
      const rows = store.days.since(utcDay(first)).filter(({ day }) => days.includes(day))
      return { days, rows }
    },
  }
}
