import { z } from 'zod'
import { toolListSchema } from './input-limits.ts'
import { listsTool } from './mcp.ts'

/** A named overlay on a session. `tools` replaces the set, then `hide` takes from it. */
export const kindSchema = z.strictObject({
  description: z.string().max(2_000).optional(),
  tools: toolListSchema.optional(),
  hide: toolListSchema.optional(),
  instructions: z.string().max(100_000).optional(),
})

export type Kind = z.infer<typeof kindSchema>

export const DEFAULT_KIND = 'work'
/** The one kind that has no project. */
export const CHAT_KIND = 'chat'

export const BUILT_IN_KINDS: Record<string, Kind> = {
  work: { description: 'Reads, changes files and runs commands.' },
  explore: {
    description: 'Reads and searches, and changes nothing.',
    tools: ['read', 'search', 'query', 'look', 'ask-user', 'delegate', 'session-status'],
    instructions: 'You can only read and search. Your answer is what you found, with the files that show it.',
  },
  chat: { description: 'Talks, with no project. It reads only what you attach.', tools: [] },
}

/** The built-in kinds, then the user's own. */
export function allKinds(own: Record<string, Kind>): Map<string, Kind> {
  return new Map(Object.entries({ ...BUILT_IN_KINDS, ...own }))
}

export const TOOL_NAMES = [
  'read',
  'write',
  'edit',
  'search',
  'query',
  'shell',
  'job',
  'ask-user',
  'delegate',
  'session-status',
  'remind',
  'memory',
  'look',
] as const

export function kindAllows({ tools, hide }: Kind, tool: string): boolean {
  return (!tools || listsTool(tools, tool)) && !listsTool(hide ?? [], tool)
}
