import { z } from 'zod'
import { choiceOf, type MemoryChoices, type MemoryEntry, type MemoryScope } from '../../shared/briefing.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { ToolResult } from '../../shared/messages.ts'
import { counted } from '../../shared/wording.ts'
import { deleteMemory, indexLine, loadMemories, saveMemory } from '../extensions/memory.ts'
import type { Places } from '../extensions/places.ts'
import { denied, NOT_STARTED, refused } from '../guardrails/approval.ts'
import { defineTool, type ToolContext } from './tool.ts'

/** A session's view of memory, at one call. */
export interface MemoryDesk {
  places: Places
  choices: MemoryChoices
  scratch: boolean
}

const MAX_RECALLED = 5
const MAX_NAMED = 40

export const memory = defineTool({
  name: 'memory',
  description: 'Keep a fact for later sessions.',
  // It touches none of the project's files, and asks for itself.
  kind: 'read',
  schema: z.object({
    action: z.enum(['remember', 'recall', 'forget']),
    text: z.string().trim().min(1).describe('The fact, or words to find it'),
    all_projects: z.boolean().optional(),
  }),
  aliases: { text: ['fact', 'content', 'name', 'query'], all_projects: ['global'] },

  async prepare({ action, text, all_projects }, context) {
    async function act(): Promise<ToolResult> {
      const desk = context.memory?.()
      if (desk === undefined) return denied('This session has no memory.')
      const barred = action === 'recall' ? null : whyBarred(desk, context)
      if (barred) return denied(barred)
      if (action === 'remember') return remember(text, all_projects ? 'user' : 'project', desk, context)
      const entries = (await loadMemories(desk.places)).filter(
        ({ state, name }) => state === 'loaded' && choiceOf(desk.choices, name) !== 'mute',
      )
      return action === 'recall' ? recall(text, entries) : forget(text, entries, desk, context)
    }
    return { intent: null, act }
  },
})

function whyBarred({ scratch }: MemoryDesk, { mode }: ToolContext): string | null {
  if (scratch) return 'This is a scratch session, which changes no memory.'
  return mode() === 'plan' ? 'The session is in plan mode, which changes no memory.' : null
}

/** Null when the change may go ahead. What one project's files could plant in every other project always asks. */
async function approval(
  action: string,
  scope: MemoryScope,
  desk: MemoryDesk,
  context: ToolContext,
): Promise<ToolResult | null> {
  const mode = context.mode()
  if (mode === 'unrestricted' || (mode === 'auto' && scope === 'project')) return null
  const why =
    scope === 'user'
      ? 'This memory reaches the sessions of every project.'
      : 'Ask mode asks before every change to memory.'
  const answer = await context.ask({ kind: 'approval', tool: 'memory', action, why })
  if (answer === null) return NOT_STARTED
  if (answer.kind !== 'allow') return refused(answer.kind === 'refuse' ? answer.reason : answer.text)
  const barred = whyBarred(desk, context)
  return barred === null ? null : denied(barred)
}

async function remember(
  text: string,
  scope: MemoryScope,
  desk: MemoryDesk,
  context: ToolContext,
): Promise<ToolResult> {
  const stopped = await approval(`remember: ${text}`, scope, desk, context)
  if (stopped) return stopped
  const name = await saveMemory(desk.places, { scope, text })
  const where = scope === 'user' ? 'all projects' : 'this project'
  return { status: 'ok', text: `It is remembered for ${where}, as ${name}.`, summary: `for ${where}` }
}

function recall(query: string, entries: MemoryEntry[]): ToolResult {
  const found = ranked(query, entries).slice(0, MAX_RECALLED)
  if (found.length === 0)
    return { status: 'ok', text: `No memory matches. ${listOf(entries)}`, summary: 'none' }
  const text = found.map(({ entry }) => `${entry.name}:\n${entry.text}`).join('\n\n')
  return { status: 'ok', text, summary: counted(found.length, 'memory', 'memories') }
}

async function forget(
  query: string,
  entries: MemoryEntry[],
  desk: MemoryDesk,
  context: ToolContext,
): Promise<ToolResult> {
  const [first, second] = ranked(query, entries).filter(({ share }) => share === 1)
  if (first === undefined || second !== undefined)
    throw new FlotillaError(
      'input',
      `Nothing was forgotten: text must be the name of one memory. ${listOf(entries)}`,
    )
  const { name, scope, bundle, text, description } = first.entry
  if (scope === 'bundle') return denied(`${name} belongs to the bundle ${bundle}, which is read-only.`)
  const stopped = await approval(`forget ${name}: ${description}`, scope, desk, context)
  if (stopped) return stopped
  await deleteMemory(desk.places, scope, name)
  // The transcript keeps the words, so that a mistake can be mended.
  return { status: 'ok', text: `${name} is forgotten. It said:\n${text}`, summary: 'forgotten' }
}

/** The entry of that name or text, else those with the largest share of the query's words first. */
function ranked(query: string, entries: MemoryEntry[]): { entry: MemoryEntry; share: number }[] {
  const wanted = query.toLowerCase()
  const exact = entries.find(
    ({ name, text }) => name.toLowerCase() === wanted || text.toLowerCase() === wanted,
  )
  if (exact) return [{ entry: exact, share: 1 }]
  const words = wanted.match(/[\p{L}\p{M}\p{N}]{2,}/gu) ?? []
  return entries
    .map((entry) => {
      const text = `${entry.name} ${entry.text}`.toLowerCase()
      return { entry, share: words.filter((word) => text.includes(word)).length / words.length }
    })
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share)
}

function listOf(entries: MemoryEntry[]): string {
  if (entries.length === 0) return 'There are none.'
  const more = entries.length > MAX_NAMED ? `\n[${entries.length - MAX_NAMED} more are left out.]` : ''
  return `There are:\n${entries.slice(0, MAX_NAMED).map(indexLine).join('\n')}${more}`
}
