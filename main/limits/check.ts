import { messageOf } from '../../shared/errors.ts'
import type { CheckRun, DoneCheck } from '../../shared/limits.ts'
import type { CheckContext } from '../kernel/toolbox.ts'
import { clipped, STOP_WAIT_MS, watch } from '../tools/command-report.ts'
import type { RunningCommand } from '../workspace/commands/jobs.ts'
import { within } from '../workspace/commands/waiting.ts'

/** Runs a done check to its end, and leaves nothing of it running. It never rejects. */
export async function runCheck(
  start: (command: string) => Promise<RunningCommand>,
  { command, timeout_secs }: Pick<DoneCheck, 'command' | 'timeout_secs'>,
  context: CheckContext,
): Promise<CheckRun> {
  const startedAt = performance.now()
  const elapsed = (): number => Math.round(performance.now() - startedAt)
  try {
    const { tree, output } = await start(command)
    const exit = await watch(tree.exited, output, timeout_secs, context)
    const ms = elapsed()
    await within(tree.stop(), STOP_WAIT_MS)
    const text = clipped(output, context)
    if (typeof exit === 'string')
      return { status: exit === 'late' ? 'timed-out' : 'stopped', exitCode: null, output: text, ms }
    return { status: exit.code === 0 ? 'passed' : 'failed', exitCode: exit.code, output: text, ms }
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
