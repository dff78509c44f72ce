/** Instructions, skills and memory: what a session is given of them, and the commands of their pages. */

import { z } from 'zod'
import { id, path } from './command-parts.ts'
import type { ExtensionEntry } from './extensions.ts'
import { MAX_PROMPT_CHARS, recordSchema, textSchema } from './input-limits.ts'

export const MAX_MEMORY_CHARS = 20_000

/** `skills` is the list of them, and `skill` one that a prompt has called for. */
export const GIVEN_NAMES = {
  instructions: 'Instructions',
  skills: 'Skills',
  memory: 'Memory',
  skill: 'Skill',
} as const

/** What a note holds, for its row. */
export interface Given {
  sort: keyof typeof GIVEN_NAMES
  summary: string
  /** An estimate. */
  tokens: number
  /** For memory: the session's choices that it was written under. */
  choices?: MemoryChoices
}

export interface SkillEntry extends ExtensionEntry {
  /** Whether it is offered as a `/` command. */
  command: boolean
  argumentHint?: string
}

export interface MemoryEntry extends ExtensionEntry {
  text: string
}

const name = z.string().min(1).max(255)
const session = id
const project = path.nullable()
const scope = z.enum(['project', 'user'])
const use = z.enum(['preload', 'mute'])

/** By an entry's name. One with no choice is listed in the index. */
export const memoryChoicesSchema = recordSchema(name, use, 2_000)

export type MemoryScope = z.infer<typeof scope>
export type MemoryUse = z.infer<typeof use>
export type MemoryChoices = z.infer<typeof memoryChoicesSchema>
export type MemoryEvent = { type: 'memories-chosen'; memories: MemoryChoices }

export function choiceOf(choices: MemoryChoices, name: string): MemoryUse | null {
  return Object.hasOwn(choices, name) ? (choices[name] ?? null) : null
}

export function withChoice(choices: MemoryChoices, name: string, use: MemoryUse | null): MemoryChoices {
  const others = Object.entries(choices).filter(([other]) => other !== name)
  return Object.fromEntries(use === null ? others : [...others, [name, use]])
}

export const briefingCommands = [
  z.object({ type: z.literal('instructions.list'), project }),
  /** A session's skills are those of the folder that it works in. */
  z.object({ type: z.literal('skills.list'), project, session: session.nullable() }),
  z.object({ type: z.literal('memory.list'), project }),
  /** With no name it adds an entry. `was` is the text that is replaced, so that no other change is lost. */
  z.object({
    type: z.literal('memory.save'),
    project,
    scope,
    name: name.optional(),
    was: z.string().max(MAX_PROMPT_CHARS).optional(),
    text: textSchema('memory', MAX_MEMORY_CHARS),
  }),
  z.object({ type: z.literal('memory.delete'), project, scope, name }),
  z.object({ type: z.literal('memory.choose'), session, name, use: use.nullable() }),
] as const

export interface BriefingResults {
  'instructions.list': ExtensionEntry[]
  'skills.list': SkillEntry[]
  'memory.list': MemoryEntry[]
}
