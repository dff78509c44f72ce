/** One call's way to its tool: its arguments, the hooks, the guardrails, and then the act. */

import { callSubject } from '../../shared/call-subject.ts'
import type { ToolCall, ToolResult } from '../../shared/messages.ts'
import { clear, denied, type Intent, invalid, NOT_STARTED } from '../guardrails/approval.ts'
import { openGuard, type Permissions } from '../guardrails/guard.ts'
import { locate } from '../guardrails/place.ts'
import type { CallContext } from '../kernel/toolbox.ts'
import { oneLine } from '../workspace/excerpt.ts'
import { parseArguments } from './arguments.ts'
import { builtIn, TOOLS } from './built-in.ts'
import { withinAttachments } from './chat-arguments.ts'
import { type FurtherTools, runFurther } from './further.ts'
import type { ToolContext } from './tool.ts'

export interface Dispatcher {
  /** Read at every call: a frame keeps offering a tool that has since been turned off. */
  allows(tool: string): boolean
  permissions: Permissions
  further?: FurtherTools
}

export async function dispatch(
  call: ToolCall,
  context: Omit<ToolContext, 'guard'>,
  caller: CallContext,
  { allows, permissions, further }: Dispatcher,
): Promise<ToolResult> {
  if (context.signal.aborted) return NOT_STARTED
  const tool = builtIn(call)
  if (!tool) {
    const found = await further?.find(call, context.signal)
    if (found && 'status' in found) return found
    if (found)
      return runFurther(found, context, {
        allows,
        permissions,
        started: () => caller.started(),
        hook: () => caller.hooks?.beforeCall(call, found.name, call.arguments),
      })
    const names = TOOLS.map(({ name }) => name).filter(allows)
    return invalid(`There is no tool "${call.name}". The tools are ${names.join(', ')}.`)
  }
  if (!allows(tool.name)) return denied(`The ${tool.name} tool is turned off in this session.`)
  const parsed = parseArguments(tool, call.arguments)
  if ('problem' in parsed) return invalid(parsed.problem)
  const hooked = caller.hooks && (await caller.hooks.beforeCall(call, tool.name, parsed.args))
  if (hooked?.deny) return denied(hooked.deny)
  if (hooked && context.signal.aborted) return NOT_STARTED
  const guard = await openGuard({ ...context, permissions }, tool.name)
  const isChat = context.project === ''
  const args = isChat ? withinAttachments(tool.name, parsed.args, context.attachments) : parsed.args
  const { path } = args
  const place = typeof path === 'string' && !isChat ? await locate(context, path) : undefined
  const forbidden = guard.forbids(tool.kind, place)
  if (forbidden) return denied(forbidden.why, forbidden.rule)

  const step = await tool.prepare(args, { ...context, guard })
  // A rule can ask before a tool that touches nothing. A write with no intent has refused itself.
  const intent = step.intent ?? (tool.kind === 'read' ? bareIntent(tool.name, call) : null)
  const cleared = intent
    ? await clear(intent, { ...context, permissions, guard, tool: tool.name, hookAsks: hooked?.ask })
    : 'allowed'
  if (typeof cleared !== 'string') return cleared
  if (context.signal.aborted) return NOT_STARTED
  caller.started()
  const act = (): Promise<ToolResult> => step.act(cleared === 'approved')
  const access = step.intent?.access
  if (!access || access.kind === 'read') return act()
  return context.track(access.kind === 'write' ? access.place : access, context.signal, act)
}

function bareIntent(tool: string, call: ToolCall): Intent {
  const subject = oneLine(callSubject(call), 300)
  return { access: null, action: `use ${tool}${subject && `: ${subject}`}` }
}
