/** The words in which the model is given instructions, skills and memory, each within its share of the window. */
import { dirname } from 'node:path'
import { choiceOf, type Given, type MemoryChoices, type MemoryEntry } from '../../shared/briefing.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import { type Fitted, fitText, leading, shareOut } from './fit.ts'
import type { InstructionFile } from './instructions.ts'
import { indexLine } from './memory.ts'
import { pathForModel } from './places.ts'
import type { Skill } from './skills.ts'

export interface Reader {
  /** The most that a prompt may hold. */
  budget: number
  /** Where its tools work. */
  folder: string | null
  tools: string[]
  untrained?: true
  /** The last prompt. */
  request?: string
}

export interface GivenNote {
  text: string
  given: Given
}

/** Each sort's share of the budget, and the most that it takes of any. */
const SHARES: Record<Given['sort'], [share: number, most: number]> = {
  instructions: [1 / 6, 16_000],
  skills: [1 / 12, 4_000],
  memory: [1 / 8, 8_000],
  skill: [1 / 4, 16_000],
}
/** A description is cut to each of these lengths in turn, until the list fits. */
const DESCRIPTION_CHARS = [1024, 240, 80]
const INSTRUCTIONS_HEAD = 'Follow these instructions in all that you do here. They need no reply.'

export function roomFor(sort: Given['sort'], budget: number): number {
  const [share, most] = SHARES[sort]
  return Math.floor(Math.min(budget * share, most))
}

function noteOf(sort: Given['sort'], summary: string, text: string, choices?: MemoryChoices): GivenNote {
  return { text, given: { sort, summary, tokens: estimateTokens(text), ...(choices && { choices }) } }
}

const cutText = ({ cut }: Fitted): string => (cut ? ` (${cut.kept} of ${cut.lines} lines)` : '')

/** Each loaded file as it fits. */
export function fitInstructions(
  files: InstructionFile[],
  { budget, folder, tools }: Reader,
): (Fitted & { path: string; name: string })[] {
  const loaded = files.flatMap((file) =>
    file.state === 'loaded' ? { ...file, name: pathForModel(folder, file.path) } : [],
  )
  const headings = [INSTRUCTIONS_HEAD, ...loaded.map(({ name }) => `From ${name}:`)].join('\n\n')
  const sizes = loaded.map(({ text }) => estimateTokens(text))
  const shares = shareOut(sizes, roomFor('instructions', budget) - estimateTokens(headings))
  return loaded.map(({ path, name, text }, index) => ({
    path,
    name,
    ...fitText({ text, path: tools.includes('read') ? name : null }, shares[index] ?? 0),
  }))
}

export function instructionsNote(files: InstructionFile[], reader: Reader): GivenNote | null {
  const fitted = fitInstructions(files, reader)
  if (fitted.length === 0) return null
  // A model with no training in tools takes a file's name for the file to work on.
  const texts = fitted.map(({ name, text }) => (reader.untrained ? text : `From ${name}:\n${text}`))
  return noteOf(
    'instructions',
    fitted.map((file) => file.name + cutText(file)).join(', '),
    [INSTRUCTIONS_HEAD, ...texts].join('\n\n'),
  )
}

export function skillLine(
  { name, description, path }: Skill,
  folder: string | null,
  maxChars = 1024,
): string {
  const shown =
    description.length > maxChars ? `${description.slice(0, maxChars).toWellFormed()}…` : description
  return `- ${name}: ${shown} (${pathForModel(folder, path)})`
}

/** A model with no training in tools follows any skill that it is shown, whatever the task. */
function suits({ name }: Skill, { untrained, request = '' }: Reader): boolean {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []
  const asked = request.startsWith('/') ? [] : wordsOf(request)
  return !untrained || wordsOf(name).some((word) => asked.includes(word))
}

export function skillsNote(all: Skill[], reader: Reader): GivenNote | null {
  const { budget, folder, tools } = reader
  const skills = all.filter((skill) => skill.listed && suits(skill, reader))
  if (skills.length === 0 || !tools.includes('read')) return null
  const head =
    'Skills. When a task matches one, read its file first and follow it. Its paths start at its own folder.'
  const room = roomFor('skills', budget) - estimateTokens(head)
  const lists = DESCRIPTION_CHARS.map((chars) => skills.map((skill) => skillLine(skill, folder, chars)))
  const whole = lists.find((lines) => leading(lines, room).length === lines.length)
  if (whole) return noteOf('skills', skills.map(({ name }) => name).join(', '), [head, ...whole].join('\n'))

  const rest = (from: number): string => {
    const places = skills.slice(from).map(({ path }) => pathForModel(folder, dirname(dirname(path))))
    return `[${skills.length - from} more are left out to fit the window. They are folders in ${[...new Set(places)].slice(0, 4).join(', ')}.]`
  }
  const lines = leading(lists.at(-1) ?? [], room - estimateTokens(rest(0)))
  const summary = `${lines.length} of ${skills.length} fit the window`
  return noteOf('skills', summary, [head, ...lines, rest(lines.length)].join('\n'))
}

/** A skill that a prompt has called for, with what followed its name. */
export function skillNote(
  skill: Skill,
  argument: string,
  { budget, folder, tools, untrained }: Reader,
): GivenNote {
  const { name, body, bodyLine, description } = skill
  const canRead = tools.includes('read')
  const source = { text: body.trim() ? body : description, firstLine: bodyLine }
  const fitted = fitText(
    { ...source, path: canRead ? pathForModel(folder, skill.path) : null },
    roomFor('skill', budget),
  )
  const mayNeedFiles = canRead && (!untrained || /\w[./]\w/.test(body))
  const beside = mayNeedFiles ? ` Its own files are in ${pathForModel(folder, dirname(skill.path))}.` : ''
  // A long argument is in the prompt already, and would multiply here.
  const filling = argument.length > 500 ? `the text after /${name}` : argument
  const text = fitted.text.replaceAll('$ARGUMENTS', () => filling)
  return noteOf('skill', name + cutText(fitted), `/${name} is a skill.${beside} Follow it now:\n${text}`)
}

/** The index, and in full the entries that the session preloads. */
export function memoryNote(
  all: MemoryEntry[],
  choices: MemoryChoices,
  { budget, tools }: Reader,
): GivenNote | null {
  const entries = all.filter(({ state, name }) => state === 'loaded' && choiceOf(choices, name) !== 'mute')
  if (entries.length === 0) return null
  const canRecall = tools.includes('memory')
  const head = 'Memory from earlier sessions, which needs no reply:'
  const room = roomFor('memory', budget) - 60
  const wanted = entries.filter(({ name }) => choiceOf(choices, name) === 'preload')
  const listed = entries.filter((entry) => !wanted.includes(entry))
  const shares = shareOut(
    wanted.map(({ text }) => estimateTokens(text)),
    room * (listed.length > 0 ? 0.75 : 1),
  )
  const preloaded = wanted.map(
    ({ name, text }, index) => `- ${name}: ${fitText({ text, path: null }, shares[index] ?? 0).text}`,
  )
  const texts = leading(preloaded, room + 20)
  // The index alone keeps to half of the share.
  const lines = leading(listed.map(indexLine), Math.min(room / 2, room - estimateTokens(texts.join('\n'))))
  const left = entries.length - texts.length - lines.length
  const partial = left > 0 || [...texts, ...lines].some((line) => line.endsWith(']'))
  const foot = [
    left > 0 && `${left} more are left out to fit the window.`,
    partial && canRecall && 'The memory tool recalls a whole entry by its name or words.',
  ].filter(Boolean)
  const summary = [
    `${lines.length} listed`,
    texts.length > 0 && `${texts.length} preloaded`,
    left > 0 && `${left} left out`,
  ].filter(Boolean)
  const text = [head, ...texts, ...lines, ...(foot.length > 0 ? [`[${foot.join(' ')}]`] : [])].join('\n')
  return noteOf('memory', summary.join(', '), text, choices)
}

/** Takes the place of a memory note, once every entry is muted or gone. */
export function noMemoryNote(choices: MemoryChoices): GivenNote {
  return noteOf('memory', 'none in use', 'No memory is in use in this session now.', choices)
}
