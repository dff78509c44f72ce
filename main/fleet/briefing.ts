/** Gives a session its instructions, skills and memory, as notes that follow the shared opening. */

import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { type Given, type MemoryChoices, type MemoryUse, withChoice } from '../../shared/briefing.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { TaskWindow } from '../../shared/events.ts'
import type { Message, UserMessage } from '../../shared/messages.ts'
import { isPrompt } from '../../shared/messages.ts'
import { unlessAborted } from '../base/waiting.ts'
import {
  type GivenNote,
  instructionsNote,
  memoryNote,
  noMemoryNote,
  type Reader,
  roomFor,
  skillNote,
  skillsNote,
} from '../extensions/briefing-notes.ts'
import { loadInstructions } from '../extensions/instructions.ts'
import { rulesIn } from '../extensions/loadout.ts'
import { loadMemories } from '../extensions/memory.ts'
import { type Places, workingFolder } from '../extensions/places.ts'
import { loadSkills } from '../extensions/skills.ts'
import type { Conversation } from '../kernel/conversation.ts'
import type { MemoryDesk } from '../tools/memory.ts'
import type { FleetHost } from './host.ts'
import { worktreeOf } from './project.ts'
import type { Session } from './session.ts'

type Standing = Exclude<Given['sort'], 'skill'>

const STANDING: Standing[] = ['instructions', 'skills', 'memory']
/** `/skill:name` reaches a skill that has the name of one of the window's commands. */
const CALL = /^\/(?:skill:)?([\p{L}\p{M}\p{N}_-]+)(?=\s|$)/u
/** A note may pass its share by this much before it counts as written for a larger window. */
const SLACK = 1.5
const MAX_TOLD = 3

export function placesIn(host: FleetHost, project: string | null): Places {
  const { dataDir, bundled } = host
  const { rules } = rulesIn(dataDir, project === null ? null : { project, folder: project }, host.settings())
  return { dataDir, bundled, project, worktree: null, rules }
}

export function placesOf({ host, log, lineage }: Session): Places {
  return { ...placesIn(host, log.state.project), worktree: worktreeOf(lineage) }
}

/** A child follows its ancestors' choices, and cannot undo a mute. */
export function choicesOf({ lineage }: Session): MemoryChoices {
  const all = lineage.flatMap(({ memories }) => Object.entries(memories))
  return Object.fromEntries([...all, ...all.filter(([, use]) => use === 'mute')])
}

export function chooseMemory({ log }: Session, name: string, use: MemoryUse | null): void {
  log.record({ type: 'memories-chosen', memories: withChoice(log.state.memories, name, use) })
}

export function memoryDesk(session: Session): MemoryDesk {
  return { places: placesOf(session), choices: choicesOf(session), scratch: session.log.state.scratch }
}

/** For one task. The returned function is called before each turn, and touches the disk only when something is due. */
export function briefer(
  session: Session,
  conversation: Conversation,
  signal: AbortSignal,
): (room: TaskWindow) => Promise<void> {
  let looked = false
  const answered = new Set<string>()
  const givenOf = (sort: Standing): Given | undefined =>
    conversation.messages
      .flatMap((message) => (message.role === 'user' && message.given?.sort === sort ? message.given : []))
      .at(-1)

  const tell = (text: string): void => {
    if (!signal.aborted) session.log.record({ type: 'engine-notice', text })
  }

  async function brief({ budget, untrained }: TaskWindow): Promise<void> {
    const choices = choicesOf(session)
    const fresh =
      !looked &&
      conversation.messages.every((message) => message.role === 'user' && message.about !== 'summary')
    const due = STANDING.filter((sort) => {
      const given = givenOf(sort)
      if (fresh) return true
      if (!looked && given && given.tokens > roomFor(sort, budget) * SLACK) return true
      return (
        sort === 'memory' &&
        !isDeepStrictEqual(choices, given?.choices ?? {}) &&
        !answered.has(JSON.stringify(choices))
      )
    })
    looked = true
    if (due.length === 0 && callsIn(conversation.messages).every(({ id }) => answered.has(id))) return

    const places = placesOf(session)
    // A chat's tools reach only its attachments.
    const tools = places.project === null ? [] : conversation.frame.tools.map(({ name }) => name)
    const request = conversation.messages.findLast(isPrompt)?.text
    const reader = { budget, untrained, request, tools, folder: await workingFolder(places) }
    const written = await Promise.all(due.map((sort) => write(session, sort, reader, tell)))
    signal.throwIfAborted()
    const notes = written.filter((note) => note !== null)
    if (due.includes('memory') && !notes.some(({ given }) => given.sort === 'memory')) {
      if (!fresh && givenOf('memory')) notes.push(noMemoryNote(choices))
      else answered.add(JSON.stringify(choices))
    }
    if (fresh) openWith(conversation, notes)
    else for (const note of notes) conversation.add(messageOf(note))

    for (const prompt of callsIn(conversation.messages)) {
      if (answered.has(prompt.id)) continue
      answered.add(prompt.id)
      const note = await calledSkill(session, prompt, places, reader)
      signal.throwIfAborted()
      if (note) conversation.add(messageOf(note))
    }
  }
  // A folder on a network drive that hangs must not make Stop wait.
  return (room) => unlessAborted(brief(room), signal)
}

function messageOf({ text, given }: GivenNote): UserMessage {
  const standing = given.sort !== 'skill' && { standing: given.sort }
  return { id: randomUUID(), role: 'user', source: 'note', text, given, ...standing }
}

/** The window is known only after the prompt is logged, and the request should still be the last that the model reads. */
function openWith(conversation: Conversation, notes: GivenNote[]): void {
  const isBriefing = (message: Message): boolean =>
    message.role === 'user' && !!message.given && !!message.standing
  const before = conversation.messages.filter(isBriefing).map(({ text }) => text)
  const after = notes.map(({ text }) => text)
  const others = conversation.messages.filter((message) => !isBriefing(message))
  if (!isDeepStrictEqual(before, after)) conversation.reopen(notes.map(messageOf), others)
}

async function write(
  session: Session,
  sort: Standing,
  reader: Reader,
  tell: (notice: string) => void,
): Promise<GivenNote | null> {
  const places = placesOf(session)
  if (sort === 'memory') {
    const entries = await loadMemories(places)
    for (const name of Object.keys(session.log.state.memories))
      if (!entries.some((entry) => entry.name === name)) tell(`There is no memory named ${name}.`)
    return memoryNote(entries, choicesOf(session), reader)
  }
  if (sort === 'skills') {
    const skills = await loadSkills(places)
    // The home folder's are often another program's, and would be named in every session.
    const failed = skills.flatMap((skill) =>
      skill.state === 'failed' && skill.scope === 'project' ? skill : [],
    )
    for (const { path, note } of failed.slice(0, MAX_TOLD)) tell(`${path} was not loaded. ${note}`)
    return skillsNote(
      skills.filter((skill) => skill.state === 'loaded'),
      reader,
    )
  }
  const files = await loadInstructions(places)
  for (const file of files) if (file.state === 'failed') tell(`${file.path} was not loaded. ${file.note}`)
  return instructionsNote(files, reader)
}

/** The prompts of the work at hand that the model has not seen, and that may call for a skill. */
function callsIn(messages: Message[]): UserMessage[] {
  const seen = messages.findLastIndex(
    (message) => message.role === 'assistant' || (message.role === 'user' && message.given?.sort === 'skill'),
  )
  const prompts = messages
    .slice(seen + 1)
    .flatMap((message) => (message.role === 'user' && message.source === 'prompt' ? message : []))
  const first = prompts.findLastIndex(({ follows }) => !follows)
  return prompts.slice(Math.max(0, first)).filter(({ text }) => CALL.test(text))
}

/** Null when no skill has that name: a prompt may as well begin with a path such as /tmp. */
async function calledSkill(
  session: Session,
  prompt: UserMessage,
  places: Places,
  reader: Reader,
): Promise<GivenNote | null> {
  const [call = '', typed = ''] = CALL.exec(prompt.text) ?? []
  const name = typed.normalize().toLowerCase()
  const named = (await loadSkills(places)).filter((skill) => skill.name === name)
  const skill = named.find((each) => each.state === 'loaded')
  const [broken] = named
  if (skill === undefined && broken && broken.state !== 'loaded')
    throw new FlotillaError('input', `The skill ${name} cannot be used. ${broken.path}: ${broken.note}`)
  if (skill === undefined && call.startsWith('/skill:'))
    throw new FlotillaError('input', `There is no skill ${name}.`)
  const byModel = session.parent !== null || prompt.reminder === 'model'
  if (skill === undefined || (byModel && !skill.listed)) return null
  return skillNote(skill, prompt.text.slice(call.length).trim(), reader)
}
