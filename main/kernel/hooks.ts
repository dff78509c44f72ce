/** What the kernel and the tools know of hooks. A hook stops a task through the task's signal, so nothing here rejects for it. */
import type { AssistantMessage, ToolCall, ToolResult } from '../../shared/messages.ts'

export interface Cut {
  hook: string
  reason: string
}

export interface CallHooks {
  /** Gets the tool's own name and its checked arguments. Says why the call is denied, or why the user must be asked. */
  beforeCall(call: ToolCall, tool: string, args: object): Promise<{ deny?: string; ask?: string }>
  /** Gives the result, or a denial in its place. */
  afterCall(call: ToolCall, result: ToolResult): Promise<ToolResult>
}

export interface Hooks extends CallHooks {
  /** Also appends what hooks have to tell the model. */
  beforeTurn(): Promise<void>
  /** Follows a reply as it grows, beside the stream. Returns the function that ends that, and says who cut it. */
  watchReply(reply: AssistantMessage, begun: () => boolean, cut: () => void): () => Cut | null
  afterTurn(reply: AssistantMessage, finish: string): Promise<void>
  /** Whether a hook has something to tell the model, which then gets another turn. */
  readonly steering: boolean
}
