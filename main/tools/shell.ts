import { z } from 'zod'
import type { ToolResult } from '../../shared/messages.ts'
import { within } from '../base/waiting.ts'
import { confinement } from '../guardrails/sandbox/availability.ts'
import type { Enclose } from '../workspace/commands/enclosure.ts'
import type { RunningCommand } from '../workspace/commands/jobs.ts'
import { findGitBash } from '../workspace/commands/windows-tree.ts'
import { oneLine } from '../workspace/excerpt.ts'
import { systemText } from './arguments.ts'
import { DEFAULT_WAIT_SECS, report, STOP_WAIT_MS, watch, withFinding } from './command-report.ts'
import { defineTool, type ToolContext } from './tool.ts'

const LANGUAGE = process.platform === 'win32' && !findGitBash(process.env) ? 'PowerShell' : 'bash'

export const shell = defineTool({
  name: 'shell',
  description: `Run a ${LANGUAGE} command in the project folder: run a program, move (mv) or delete (rm) a file.`,
  kind: 'command',
  schema: z.object({
    command: systemText,
    timeout_secs: z.number().positive().optional().describe(`Default ${DEFAULT_WAIT_SECS}`),
    background: z.boolean().optional().describe('Run as a job'),
    unsandboxed: z.boolean().optional().describe('Only if blocked'),
  }),
  aliases: {
    command: ['cmd', 'script'],
    timeout_secs: ['timeout', 'timeout_seconds'],
    background: ['run_in_background', 'is_background'],
    unsandboxed: ['no_sandbox', 'outside_sandbox', 'dangerously_disable_sandbox'],
  },

  async prepare({ command, timeout_secs = DEFAULT_WAIT_SECS, background = false, unsandboxed }, context) {
    const sandbox = await confinement(context.mode(), unsandboxed)
    const enclose: Enclose | undefined = sandbox.on
      ? (env) => context.sandbox.enclose(env, background)
      : undefined
    async function act(): Promise<ToolResult> {
      const running = await context.jobs.start(command, context.project, context.signal, enclose)
      if (!background || context.signal.aborted)
        return { sandbox, ...(await foreground(running, timeout_secs, context)) }
      const { id } = context.jobs.adopt(running)
      return { status: 'ok', text: `Started job ${id}.`, summary: `job ${id}`, sandbox }
    }
    const where = !sandbox.on && sandbox.cause === 'requested' ? 'outside the sandbox: ' : ''
    const action = `run ${where}${oneLine(command)}`
    return { intent: { access: { kind: 'command', command, sandbox }, action, command }, act }
  },
})

async function foreground(running: RunningCommand, secs: number, context: ToolContext): Promise<ToolResult> {
  const { tree, output } = running
  const exit = await watch(tree.exited, output, secs, context)
  if (exit === 'aborted') {
    await within(tree.stop(), STOP_WAIT_MS)
    const text = report(output, 'The task was stopped, and the command was killed.', context)
    return { status: 'cancelled', text, summary: 'stopped' }
  }
  if (exit === 'late') await tree.stop()

  const failed = exit === 'late' || exit.code !== 0
  const finding = await running.review(failed)
  const result = (fact: string, summary: string, goesUnsaid = false): ToolResult => ({
    status: failed ? 'error' : 'ok',
    text: report(output, goesUnsaid && !finding ? null : withFinding(fact, finding), context),
    summary,
    ...(finding && { sandbox: { on: true, obstacle: finding.obstacle } }),
  })
  if (exit === 'late') return result(`The command timed out after ${secs} s and was killed.`, 'timed out')

  const { code, lingering } = exit
  const ending = code === null ? 'The shell was killed.' : `Exit code ${code}.`
  const summary = code === null ? 'killed' : `exit ${code}`
  if (!lingering) return result(ending, summary, code === 0)
  const { id } = context.jobs.adopt(running)
  return result(`${ending} What it started still runs as job ${id}.`, `${summary}, job ${id}`)
}
