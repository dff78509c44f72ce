/** Tools that are not in the static list, such as an MCP server's. */

import type { ToolCall, ToolResult } from '../../shared/messages.ts'
import { clear, denied, NOT_STARTED } from '../guardrails/approval.ts'
import { openGuard, type Permissions } from '../guardrails/guard.ts'
import type { CallHooks } from '../kernel/hooks.ts'
import type { Step, ToolContext } from './tool.ts'

/** A call to such a tool. It judges its own arguments, and the guardrails know it only by its name. */
interface FurtherCall {
  name: string
  prepare(context: ToolContext): Promise<Step | ToolResult>
}

export interface FurtherTools {
  /** The call under its tool's whole name, however the model reached it. */
  realCall(call: ToolCall): ToolCall
  /** Null for a call that is none of theirs. A result answers a call that acts on nothing. */
  find(call: ToolCall, signal: AbortSignal): Promise<FurtherCall | ToolResult | null>
}

export async function runFurther(
  { name, prepare }: FurtherCall,
  context: Omit<ToolContext, 'guard'>,
  {
    permissions,
    allows,
    started,
    hook,
  }: {
    permissions: Permissions
    allows(tool: string): boolean
    started(): void
    hook(): ReturnType<CallHooks['beforeCall']> | undefined
  },
): Promise<ToolResult> {
  if (!allows(name)) return denied(`The ${name} tool is turned off in this session.`)
  const hooked = await hook()
  if (hooked?.deny) return denied(hooked.deny)
  if (context.signal.aborted) return NOT_STARTED
  const guard = await openGuard({ ...context, permissions }, name)
  const verdict = await guard.judge(null)
  if (verdict.verdict === 'deny') return denied(verdict.why, verdict.rule)
  const step = await prepare({ ...context, guard })
  if ('status' in step) return step
  const intent = step.intent ?? { access: null, action: `use ${name}` }
  const cleared = await clear(intent, { ...context, permissions, guard, tool: name, hookAsks: hooked?.ask })
  if (typeof cleared !== 'string') return cleared
  if (context.signal.aborted) return NOT_STARTED
  started()
  return step.act(cleared === 'approved')
}
