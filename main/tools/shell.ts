import { z } from 'zod'
import type { ToolResult } from '../../shared/messages.ts'
import type { RunningCommand } from '../workspace/commands/jobs.ts'
import { within } from '../workspace/commands/waiting.ts'
import { findGitBash } from '../workspace/commands/windows-tree.ts'
import { systemText } from './arguments.ts'
import { DEFAULT_WAIT_SECS, report, STOP_WAIT_MS, watch } from './command-report.ts'
import { defineTool, type ToolContext } from './tool.ts'
import { oneLine } from './wording.ts'

const LANGUAGE = process.platform === 'win32' && !findGitBash(process.env) ? 'PowerShell' : 'bash'

export const shell = defineTool({
  name: 'shell',
  description: `Run a ${LANGUAGE} command in the project folder.`,
  kind: 'command',
  schema: z.object({
    command: systemText,
    timeout_secs: z.number().positive().optional().describe(`Default ${DEFAULT_WAIT_SECS}`),
    background: z.boolean().optional().describe('Run as a job'),
  }),
  aliases: {
    command: ['cmd', 'script'],
    timeout_secs: ['timeout', 'timeout_seconds'],
    background: ['run_in_background', 'is_background'],
  },

  async prepare({ command, timeout_secs = DEFAULT_WAIT_SECS, background }, context) {
    async function act(): Promise<ToolResult> {
      const running = await context.jobs.start(command, context.project, context.signal)
      if (!background || context.signal.aborted) return foreground(running, timeout_secs, context)
      const { id } = context.jobs.adopt(running)
      return { status: 'ok', text: `Started job ${id}.`, summary: `job ${id}` }
    }
    const sandbox = { on: false, cause: 'unavailable', why: 'Commands run with no sandbox.' } as const
    const access = { kind: 'command', command, sandbox } as const
    return { intent: { access, action: `run ${oneLine(command)}`, command }, act }
  },
})

async function foreground(running: RunningCommand, secs: number, context: ToolContext): Promise<ToolResult> {
  const { tree, output } = running
  const say = (fact: string | null): string => report(output, fact, context)
  const exit = await watch(tree.exited, output, secs, context)
  if (exit === 'aborted') {
    await within(tree.stop(), STOP_WAIT_MS)
    return {
      status: 'cancelled',
      text: say('The task was stopped, and the command was killed.'),
      summary: 'stopped',
    }
  }
  if (exit === 'late') {
    await tree.stop()
    return {
      status: 'error',
      text: say(`The command timed out after ${secs} s and was killed.`),
      summary: 'timed out',
    }
  }

  const { code, lingering } = exit
  const status = code === 0 ? 'ok' : 'error'
  const ending = code === null ? 'The shell was killed.' : `Exit code ${code}.`
  const summary = code === null ? 'killed' : `exit ${code}`
  if (!lingering) return { status, text: say(code === 0 ? null : ending), summary }
  const { id } = context.jobs.adopt(running)
  return {
    status,
    text: say(`${ending} What it started still runs as job ${id}.`),
    summary: `${summary}, job ${id}`,
  }
}
