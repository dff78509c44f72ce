import { z } from 'zod'
import { toolListSchema } from './input-limits.ts'
import { TOOL_NAMES } from './kinds.ts'
import { isMcpPattern } from './mcp.ts'

export const VERDICTS = ['allow', 'ask', 'deny'] as const

/** A rule matches a call when all of its `tool`, `command` and `path` do. */
export const ruleSchema = z.strictObject({
  id: z.string().min(1).max(100),
  tool: toolListSchema.optional(),
  /** A regex, tried on each command of a line. */
  command: z.string().min(1).max(2000).optional(),
  /** A glob, relative to the project. */
  path: z.string().min(1).max(2000).optional(),
  verdict: z.enum(VERDICTS),
  reason: z.string().max(2000).optional(),
})

export type Rule = z.infer<typeof ruleSchema>

/** What would become of a command, and the commands that were found in it. */
export interface Trial {
  /** Null where no rule applies. */
  verdict: Rule['verdict'] | null
  why: string
  commands: string[]
}

const PATH_TOOLS = ['read', 'write', 'edit', 'search', 'shell']

/** Why a rule could never do what it seems to say, and the field at fault. */
export function ruleProblem({
  tool,
  command,
  path,
  verdict,
}: Rule): [field: keyof Rule, message: string] | null {
  const unknown = tool?.find((name) => !isMcpPattern(name) && !TOOL_NAMES.some((known) => known === name))
  if (unknown !== undefined)
    return [
      'tool',
      `"${unknown}" is not a tool. The tools are ${TOOL_NAMES.join(', ')}. An MCP server's are mcp__SERVER__TOOL, or mcp__SERVER__* for all.`,
    ]
  if (tool?.length === 0) return ['tool', 'tool is empty. Name a tool, or remove it for all of them.']
  if (!tool && command === undefined && path === undefined)
    return ['id', 'A rule needs a tool, a command or a path.']
  if (command !== undefined) {
    if (tool && !tool.includes('shell'))
      return ['command', 'command only matches calls to shell. Add shell to tool.']
    const problem = regexProblem(command)
    if (problem) return ['command', problem]
  }
  if (path === undefined) return null
  if (path.startsWith('!'))
    return ['path', 'path cannot start with "!". Name the paths that the rule is for.']
  if (/\p{Cc}/u.test(path))
    return ['path', 'path has a control character. Write it on one line, with / between folders.']
  if (tool && !tool.some((name) => PATH_TOOLS.includes(name)))
    return ['path', `path only matches calls to ${PATH_TOOLS.join(', ')}.`]
  if (verdict === 'allow' && (command !== undefined || tool?.join() === 'shell'))
    return ['path', 'An allow rule for commands takes no path. Put the path in its command.']
  return null
}

function regexProblem(command: string): string | null {
  // In YAML's double quotes, the \b of a regex is a backspace.
  if (/\p{Cc}/u.test(command))
    return 'command has a control character. Write it on one line, and in single quotes if it has a backslash.'
  if (/^\/\^.*\/[a-z]*$/.test(command))
    return 'command is a regex without the slashes around it. Remove them.'
  try {
    new RegExp(command)
    return null
  } catch (error) {
    return `command is not a valid regex: ${String(error).split(': ').at(-1)?.toLowerCase()}.`
  }
}
