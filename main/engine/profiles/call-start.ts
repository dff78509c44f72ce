import type { ProfileName } from '../../../shared/settings.ts'
import type { TurnRequest } from '../engine.ts'
import { OPEN_CALL } from './gemma-call.ts'

/** How each family begins any call, and then a call of one tool. The generic profile has its grammar for that. */
const STARTS: Record<ProfileName, [any: string, named: (name: string) => string] | null> = {
  'qwen-xml': ['<tool_call>\n<function=', (name) => `${name}>\n`],
  hermes: ['<tool_call>\n{"name": "', (name) => `${name}", "arguments":`],
  gemma: [`${OPEN_CALL}call:`, (name) => `${name}{`],
  harmony: [' to=functions.', (name) => `${name}<|channel|>commentary json<|message|>`],
  generic: null,
}

/** The text that a reply is made to begin with, so that it is the call which the request demands. */
export function callStart(profile: ProfileName, choice: TurnRequest['toolChoice']): string {
  const start = STARTS[profile]
  if (start === null || choice === undefined || choice === 'none') return ''
  return start[0] + (choice === 'required' ? '' : start[1](choice.name))
}
