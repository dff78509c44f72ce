import type { ApprovalRequest, AskAnswer } from '../../shared/asks.ts'
import type { ToolResult } from '../../shared/messages.ts'
import { realPath } from '../workspace/paths.ts'
import { type Guard, type GuardOptions, openGuard } from './guard.ts'
import type { Access, Verdict } from './policy.ts'

/** What a call is about to do, and how its approval would put it. */
export interface Intent extends Pick<ApprovalRequest, 'action' | 'command' | 'diff' | 'input'> {
  /** Null for a call that touches no file and runs no command. */
  access: Access | null
}

interface Gate extends GuardOptions {
  tool: string
  guard: Guard
  /** Why a hook wants the user asked, whatever the mode and the approvals allow. */
  hookAsks?: string
  ask(request: ApprovalRequest): Promise<AskAnswer | null>
}

export const NOT_STARTED: ToolResult = {
  status: 'cancelled',
  text: 'The task was stopped before this call ran.',
  summary: 'stopped',
}

export function invalid(text: string): ToolResult {
  return { status: 'invalid', text, summary: 'invalid call' }
}

export function denied(why: string, rule?: string): ToolResult {
  return { status: 'denied', text: `Denied. ${why}`, summary: rule === undefined ? 'denied' : `rule ${rule}` }
}

/** Says how the call may go ahead, or gives the result that takes its place. */
export async function clear(intent: Intent, gate: Gate): Promise<'allowed' | 'approved' | ToolResult> {
  const { access, ...shown } = intent
  const judged = await gate.guard.judge(access)
  const verdict = gate.hookAsks ? withAsk(judged, gate.hookAsks) : judged
  if (verdict.verdict === 'allow') return 'allowed'
  if (verdict.verdict === 'deny') return denied(verdict.why, verdict.rule)

  const { why, grant } = verdict
  const place = access?.kind === 'command' ? null : access?.place
  const request = {
    tool: gate.tool,
    why,
    ...shown,
    ...(place && { path: place.name }),
    ...(grant && { grant }),
  }
  const answer = await gate.ask({ kind: 'approval', ...request })
  if (answer === null) return NOT_STARTED
  if (answer.kind !== 'allow') return refused(answer.kind === 'refuse' ? answer.reason : answer.text)
  if (answer.scope && grant) gate.permissions.grant(grant, answer.scope)

  // An approval can stay open for hours, while the mode, the rules and the disk change.
  const now = await (await openGuard(gate, gate.tool)).judge(access)
  if (now.verdict === 'deny') return denied(now.why, now.rule)
  if (place && (await realPath(place.path)) !== place.path)
    return {
      status: 'error',
      text: `${place.name} became a link while the approval was open. Nothing was done.`,
    }
  // An answer to a hook's ask gives the call no more than it had.
  return judged.verdict === 'allow' ? 'allowed' : 'approved'
}

/** It has no grant, since the hook would ask again all the same. */
function withAsk(verdict: Verdict, why: string): Verdict {
  if (verdict.verdict === 'deny') return verdict
  return { verdict: 'ask', why: verdict.verdict === 'ask' ? `${verdict.why} ${why}` : why }
}

export function refused(given: string | undefined): ToolResult {
  const reason = given?.trim()
  const text = `The user refused this call, so it did not run.${reason ? ` Reason: ${reason}` : ''}`
  return {
    status: 'refused',
    text,
    summary: reason ? `“${reason.replace(/\s+/g, ' ').slice(0, 80).toWellFormed()}”` : 'refused',
  }
}
