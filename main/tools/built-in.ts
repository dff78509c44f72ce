import type { ToolCall, ToolSpec } from '../../shared/messages.ts'
import type { Mode } from '../../shared/settings.ts'
import { denial } from '../guardrails/policy.ts'
import { looseName, specOf } from './arguments.ts'
import { askUser } from './ask-user.ts'
import { delegate } from './delegate.ts'
import { edit } from './edit.ts'
import { job } from './job.ts'
import { look } from './look.ts'
import { memory } from './memory.ts'
import { query } from './query.ts'
import { read } from './read.ts'
import { remind } from './remind.ts'
import { search } from './search.ts'
import { sessionStatus } from './session-status.ts'
import { shell } from './shell.ts'
import type { Tool } from './tool.ts'
import { write } from './write.ts'

/** In the order in which a model is told of them. */
export const TOOLS: Tool[] = [
  read,
  write,
  edit,
  search,
  query,
  shell,
  job,
  askUser,
  delegate,
  sessionStatus,
  remind,
  memory,
  look,
]

export const TOOL_SPECS: ToolSpec[] = TOOLS.map(specOf)

/** The tools that a mode does not deny outright. */
export function usableIn(mode: Mode): string[] {
  return TOOLS.filter(({ kind }) => denial(mode, kind) === null).map(({ name }) => name)
}

export function builtIn(call: ToolCall): Tool | undefined {
  return TOOLS.find(({ name }) => looseName(name) === looseName(call.name))
}
