import { openGuard } from '../../../main/guardrails/guard.ts'
import type { Confinement, Verdict } from '../../../main/guardrails/policy.ts'
import type { Bench } from '../tools/bench.ts'

export const SANDBOXED: Confinement = { on: true }
export const NO_SANDBOX: Confinement = { on: false, cause: 'unavailable', why: 'This system has no sandbox.' }
export const LEAVING: Confinement = { on: false, cause: 'requested', why: 'It asks to leave the sandbox.' }

/** The verdict on a command, which is not run. */
export async function judge(
  bench: Bench,
  command: string,
  sandbox: Confinement = SANDBOXED,
): Promise<Verdict> {
  const permissions = {
    rules: () => ({ rules: bench.rules, error: null }),
    grants: () => bench.grants,
    grant() {},
  }
  const guard = await openGuard({ ...bench, mode: () => bench.mode, permissions }, 'shell')
  return guard.judge({ kind: 'command', command, sandbox })
}
