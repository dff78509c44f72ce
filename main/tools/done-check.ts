import { messageOf } from '../../shared/errors.ts'
import type { CheckRun, DoneCheck } from '../../shared/limits.ts'
import type { Confinement } from '../../shared/sandbox.ts'
import { within } from '../base/waiting.ts'
import type { CheckContext } from '../kernel/toolbox.ts'
import type { RunningCommand } from '../workspace/commands/jobs.ts'
import { clipped, STOP_WAIT_MS, watch } from './command-report.ts'

/** Runs a done check to its end, and leaves nothing of it running. It never rejects. */
export async function runCheck(
  start: (command: string) => Promise<RunningCommand & { sandbox: Confinement }>,
  { command, timeout_secs }: Pick<DoneCheck, 'command' | 'timeout_secs'>,
  context: CheckContext,
): Promise<CheckRun> {
  const startedAt = performance.now()
  const elapsed = (): number => Math.round(performance.now() - startedAt)
  try {
    const { tree, output, review, sandbox: confinement } = await start(command)
    const exit = await watch(tree.exited, output, timeout_secs, context)
    const ms = elapsed()
    await within(tree.stop(), STOP_WAIT_MS)
    const passed = typeof exit !== 'string' && exit.code === 0
    const finding = passed || exit === 'aborted' ? null : await review(true)
    const note = finding ? `\n[${finding.text} The user can allow more in the project's settings.]` : ''
    const body = clipped(output, context, note.length)
    const sandbox = { ...confinement, ...(finding && { obstacle: finding.obstacle }) }
    const run = { output: note ? (body.trimEnd() + note).trimStart() : body, ms, sandbox }
    if (typeof exit === 'string')
      return { status: exit === 'late' ? 'timed-out' : 'stopped', exitCode: null, ...run }
    return { status: passed ? 'passed' : 'failed', exitCode: exit.code, ...run }
  } catch (error) {
    if (context.signal.aborted) return { status: 'stopped', exitCode: null, output: '', ms: elapsed() }
    return {
      status: 'failed',
      exitCode: null,
      output: `The check could not start: ${messageOf(error)}`,
      ms: elapsed(),
    }
  }
}
