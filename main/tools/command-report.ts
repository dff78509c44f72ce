/** How `shell` and `job` show a command: live while they wait, and as text for the model afterwards. */

import { unlessAborted, within } from '../base/waiting.ts'
import type { CheckContext, ResultLimit } from '../kernel/toolbox.ts'
import type { Finding } from '../workspace/commands/enclosure.ts'
import type { CommandOutput } from '../workspace/commands/output.ts'

export const DEFAULT_WAIT_SECS = 120
/** Stop must feel immediate. A tree that takes longer to die is still being ended meanwhile. */
export const STOP_WAIT_MS = 300
const UPDATE_MS = 250
/** Errors and totals come last. */
const HEAD_SHARE = 0.3

/** Waits for the work, passing on the output's tail meanwhile. */
export async function watch<Value>(
  work: Promise<Value>,
  output: CommandOutput,
  secs: number,
  context: CheckContext,
): Promise<Value | 'late' | 'aborted'> {
  let shown = ''
  const timer = setInterval(() => {
    const tail = output.tail()
    if (tail !== shown) context.output(tail)
    shown = tail
  }, UPDATE_MS)
  try {
    return await unlessAborted(within(work, secs * 1000), context.signal)
  } catch (error) {
    if (context.signal.aborted) return 'aborted'
    throw error
  } finally {
    clearInterval(timer)
  }
}

/** The unread output, within the limit less `spare` characters. */
export function clipped(output: CommandOutput, limit: ResultLimit, spare = 0): string {
  const unread = output.take()
  if (unread.length === 0) return ''
  return unread.clip(
    unread.room(limit) - spare,
    (gap) =>
      `[Clipped: ${gap.chars} characters of output are left out. Output redirected to a file can be read in parts.]`,
    HEAD_SHARE,
  )
}

/** The fact, then what the sandbox kept from the command and the way on. */
export function withFinding(fact: string, finding: Finding | null): string {
  return finding
    ? `${fact} ${finding.text} With unsandboxed: true, the user is asked to run a command outside it.`
    : fact
}

/** The unread output, then `fact` in brackets. */
export function report(output: CommandOutput, fact: string | null, limit: ResultLimit): string {
  const footer = fact ? `[${fact}]` : ''
  const body = clipped(output, limit, footer ? footer.length + 1 : 0)
  if (body === '') return `[No output. ${fact ?? 'Exit code 0.'}]`
  return body + (footer && !body.endsWith('\n') ? '\n' : '') + footer
}
