import type { ToolCall, ToolResult } from '../../shared/messages.ts'
import type { CallGuard } from './call-guard.ts'
import { NOT_RUN } from './notes.ts'
import type { TaskContext } from './task-context.ts'
import type { CallContext, ResultLimit } from './toolbox.ts'

type Terms = ResultLimit & Pick<CallContext, 'readFirst'>

/** Runs a reply's calls in order. Each gets a result, also when the task is stopped. */
export async function runCalls(
  context: TaskContext,
  calls: ToolCall[],
  terms: Terms,
  guard: CallGuard,
): Promise<ToolResult[]> {
  const results: ToolResult[] = []
  for (const call of calls) {
    context.progress(null)
    await context.unpaused()
    const result = await runCall(context, context.toolbox.realCall(call), terms, guard)
    context.conversation.addResult(call, result)
    results.push(result)
  }
  return results
}

async function runCall(
  context: TaskContext,
  call: ToolCall,
  terms: Terms,
  guard: CallGuard,
): Promise<ToolResult> {
  const { signal, toolbox, record, progress, ask } = context
  if (signal.aborted) return NOT_RUN
  if (call.broken !== undefined) return { status: 'invalid', text: call.broken, summary: 'did not run' }
  return guard.run(call, () =>
    toolbox.run(call, {
      signal,
      ...terms,
      hooks: context.hooks,
      ask: (request) => ask(request, call.id),
      started: () => record({ type: 'tool-started', callId: call.id }),
      output: (output) => progress({ phase: 'tool', callId: call.id, output }),
    }),
  )
}
