/** What the end of a model call adds to a session's figures. */
import type { SessionEvent } from './events.ts'
import type { SessionState } from './session-state.ts'
import { tokensOf, withUsage } from './usage.ts'

type TurnEnded = Extract<SessionEvent, { type: 'turn-ended' }>

export function withCall(state: SessionState, event: TurnEnded): Partial<SessionState> {
  const { usage, source, model } = event
  return {
    openCall: state.openCall?.replyId === event.replyId ? null : state.openCall,
    spent: state.spent + event.spent,
    usage: usage ? withUsage(state.usage, source, model, tokensOf(usage)) : state.usage,
    ...((source === 'task' || source === 'summary') && { tokens: withSums(state, event) }),
    ...(source === 'task' && withTurn(state, event)),
  }
}

function withSums({ tokens }: SessionState, { usage }: TurnEnded): SessionState['tokens'] {
  const add = (sum: number | null, more: number | null | undefined): number | null =>
    more == null ? sum : (sum ?? 0) + more
  return {
    input: add(tokens.input, usage?.input),
    cached: add(tokens.cached, usage?.cached),
    cacheWrite: add(tokens.cacheWrite, usage?.cached == null ? null : usage.input - usage.cached),
    output: add(tokens.output, usage?.output),
    unreportedCalls: tokens.unreportedCalls + (usage ? 0 : 1),
  }
}

function withTurn(state: SessionState, { usage, tokensPerSecond }: TurnEnded): Partial<SessionState> {
  const { task, contextParts: parts } = state
  return {
    task: task && { ...task, turns: task.turns + 1 },
    tokensPerSecond: tokensPerSecond ?? state.tokensPerSecond,
    ...(usage && {
      contextTokens: usage.input + usage.output,
      measuredBy: 'actual',
      contextParts: parts && { ...parts, replies: parts.replies + usage.output },
    }),
  }
}
