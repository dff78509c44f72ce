import type { ParsedCall, TurnResult } from '../engine.ts'

export type ParserEvent = { type: 'text' | 'thought'; text: string } | { type: 'call'; call: ParsedCall }

/** Splits a reply into text, thought and calls as it arrives. How it is chunked changes nothing. */
export interface ReplyParser {
  push(chunk: string): ParserEvent[]
  end(finish: TurnResult['finish']): ParserEvent[]
  /** The tool whose call is being written, once its name is known. */
  readonly pendingTool: string | null
  /** The text that would close the thought being written, or null outside one. `again`: one was closed so before. */
  thoughtEnd?(again: boolean): string | null
}

/** One call's markup, read. `rest` is what follows it. */
export interface ReadCalls {
  calls: ParsedCall[]
  rest: string
  /** Whether the markup came to its proper end. */
  closed: boolean
}

export function brokenCall(name: string, broken: string): ParsedCall {
  return { name, arguments: {}, broken }
}

/** A thought that is never closed but ends in calls meant them. One that goes on was only weighing them. */
export function callsAtEnd(thought: ParserEvent[]): ParserEvent[] {
  const lastProse = thought.findLastIndex((event) => event.type !== 'call' && event.text.trim() !== '')
  return thought.slice(lastProse + 1).filter((event) => event.type === 'call')
}
