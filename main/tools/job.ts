import { z } from 'zod'
import { FlotillaError } from '../../shared/errors.ts'
import type { ToolResult } from '../../shared/messages.ts'
import { counted } from '../../shared/wording.ts'
import type { JobRecord, Jobs } from '../workspace/commands/jobs.ts'
import { oneLine } from '../workspace/excerpt.ts'
import { DEFAULT_WAIT_SECS, report, watch, withFinding } from './command-report.ts'
import { defineTool } from './tool.ts'

export const job = defineTool({
  name: 'job',
  description: 'Manage background commands.',
  kind: 'read',
  schema: z.object({ id: z.int().optional(), action: z.enum(['list', 'output', 'wait', 'stop']) }),
  aliases: { id: ['job_id', 'job'] },

  async prepare({ id, action }, context) {
    const { jobs } = context
    if (action === 'list') {
      const summary = counted(jobs.all().length, 'job')
      return { intent: null, act: async () => ({ status: 'ok', text: listing(jobs), summary }) }
    }
    const record = choose(jobs, id)

    async function act(): Promise<ToolResult> {
      if (action === 'stop') await record.stop()
      const waited =
        action === 'wait' && (await watch(record.over, record.output, DEFAULT_WAIT_SECS, context))
      const state = stateOf(record)
      const fact = `Job ${record.id}: ${state}${waited === 'late' ? ` after a wait of ${DEFAULT_WAIT_SECS} s` : ''}.`
      const failed = action === 'wait' && Boolean(record.exitCode)
      const status = waited === 'aborted' ? 'cancelled' : failed ? 'error' : 'ok'
      const finding = record.state === 'running' ? null : await record.review(Boolean(record.exitCode))
      const text = report(record.output, withFinding(fact, finding), context)
      return {
        status,
        text,
        summary: state,
        ...(finding && { sandbox: { on: true, obstacle: finding.obstacle } }),
      }
    }
    return { intent: null, act }
  },
})

/** With no id, the only job is meant, or else the only one that runs. */
function choose(jobs: Jobs, id: number | undefined): JobRecord {
  const all = jobs.all()
  const candidates = all.length > 1 ? all.filter((record) => record.state === 'running') : all
  const chosen = id === undefined ? candidates.length === 1 && candidates[0] : jobs.get(id)
  if (chosen) return chosen
  throw new FlotillaError(
    'input',
    `${id === undefined ? 'id is missing.' : `There is no job ${id}.`}\n${listing(jobs)}`,
  )
}

function listing(jobs: Jobs): string {
  const lines = jobs
    .all()
    .map((record) => `Job ${record.id} (${stateOf(record)}): ${oneLine(record.command)}`)
  return lines.join('\n') || 'There are no jobs.'
}

function stateOf({ state, exitCode }: JobRecord): string {
  return exitCode === null ? state : `exit code ${exitCode}`
}
