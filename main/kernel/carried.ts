/** Which messages go into a new frame word for word. */

import { attachmentsOf } from '../../shared/attachments.ts'
import type { Given } from '../../shared/briefing.ts'
import type { Message, UserMessage } from '../../shared/messages.ts'
import { isPrompt } from '../../shared/messages.ts'
import { Excerpt } from '../workspace/excerpt.ts'

/** Room for the line that says what is missing, and for a path. */
const MIN_CLIPPED_CHARS = 160

const isBackground = (message: Message): boolean => message.role === 'user' && message.source === 'background'
const isGiven = (message: Message): message is UserMessage & { given: Given } =>
  message.role === 'user' && !!message.given
const isSummary = (message: Message): boolean => message.role === 'user' && message.about === 'summary'

/** The task's own words: the last prompt that began some work, and those that steered or resumed it. */
export function requestOf(messages: Message[]): Message[] {
  const prompts = messages.filter(isPrompt)
  const first = prompts.findLastIndex((prompt) => prompt.role === 'user' && !prompt.follows)
  return prompts.slice(Math.max(0, first))
}

/** The readings of the request's images. Without them, each image would count as new and at its full size. */
export function requestReadingsIn(messages: Message[]): Message[] {
  const readings: Message[] = []
  for (const prompt of requestOf(messages)) {
    const later = messages.slice(messages.indexOf(prompt))
    for (const { hash } of attachmentsOf(prompt)) {
      const note = later.find(
        (each) => each.role === 'user' && each.reading?.hash === hash && !readings.includes(each),
      )
      if (note) readings.push(note)
    }
  }
  return readings
}

/** The instructions, skills and memory in force, and the skills that the task's own words called for. */
export function givenIn(messages: Message[]): Message[] {
  const standing = standingIn(messages)
  const start = messages.indexOf(requestOf(messages)[0] as Message)
  return messages.filter(
    (message, index) =>
      isGiven(message) && (standing.includes(message) || (message.given.sort === 'skill' && index > start)),
  )
}

/** The last standing note of each sort. */
function standingIn(messages: Message[]): Message[] {
  const notes = messages.flatMap((message) =>
    message.role === 'user' && message.standing ? [[message.standing, message] as const] : [],
  )
  return [...new Map(notes).values()]
}

/** Where the notes that came with the prompt at `index` begin. */
function openingAt(messages: Message[], index: number): number {
  const isNote = (message: Message): boolean =>
    isBackground(message) || (message.role === 'user' && message.source === 'note' && !isSummary(message))
  return messages.slice(0, index).findLastIndex((message) => !isNote(message)) + 1
}

export interface Share {
  /** For the latest turns. */
  maxTokens: number
  /** For the step that the model has not yet seen the end of. It is clipped to this. */
  mustFit: number
}

/** Splits a frame's messages into those that are carried, in order, and those that are left to the summary. */
export function chooseCarried(
  messages: Message[],
  sizes: number[],
  { maxTokens, mustFit }: Share,
): { carried: Message[]; left: Message[] } {
  const request = new Set(requestOf(messages))
  const sizeAt = (index: number): number =>
    request.has(messages[index] as Message) || isGiven(messages[index] as Message) ? 0 : (sizes[index] ?? 0)
  const sizeFrom = (start: number): number =>
    sizes.reduce((sum, _, index) => sum + (index < start ? 0 : sizeAt(index)), 0)
  const taskStart = Math.max(
    0,
    messages.findIndex((message) => request.has(message)),
  )
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant')
  const step = lastReply < taskStart ? openingAt(messages, taskStart) : lastReply
  const unseen = lastReply < messages.length - 1 ? step : messages.length

  // A stretch starts with the user's words or, after the request, with a reply: every result keeps its call.
  let start = unseen
  for (let index = unseen - 1, size = sizeFrom(unseen); index >= 0; index--) {
    const message = messages[index] as Message
    size += sizeAt(index)
    if (size > maxTokens || isSummary(message)) break
    if (isPrompt(message) || isBackground(message) || (message.role === 'assistant' && index > taskStart))
      start = index
  }

  const standing = standingIn(messages)
  const given = givenIn(messages)
  const readings = requestReadingsIn(messages)
  const kept = (message: Message, index: number): boolean =>
    isGiven(message)
      ? given.includes(message)
      : index >= start || request.has(message) || standing.includes(message) || readings.includes(message)
  const largest = levelOf(
    messages.flatMap((message, index) => (index >= start || readings.includes(message) ? sizeAt(index) : [])),
    mustFit,
  )
  return {
    carried: messages.flatMap((message, index) => {
      if (!kept(message, index)) return []
      if (standing.includes(message)) return message
      return sizeAt(index) > largest ? shortened(message, largest / sizeAt(index)) : withoutThought(message)
    }),
    left: messages.filter((message, index) => !kept(message, index)),
  }
}

/** The size to which the larger messages must be cut for all to fit, the smaller staying whole. */
function levelOf(sizes: number[], room: number): number {
  let left = room
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index)
    if (size > share) return share
    left -= size
  }
  return Number.POSITIVE_INFINITY
}

function withoutThought(message: Message): Message {
  return message.role === 'assistant' ? { ...message, thought: '' } : message
}

function shortened(message: Message, share: number): Message {
  const clip = (text: string): string => {
    const room = Math.max(MIN_CLIPPED_CHARS, Math.floor(text.length * share))
    return new Excerpt(room)
      .add(text)
      .clip(room, ({ chars }) => `[${chars} characters are left out to fit the window.]`)
  }
  if (message.role !== 'assistant') return { ...message, text: clip(message.text) }
  const calls = message.calls.map((call) => {
    const entries = Object.entries(call.arguments).map(([name, value]) => [
      name,
      typeof value === 'string' ? clip(value) : value,
    ])
    return { ...call, arguments: Object.fromEntries(entries) }
  })
  return { ...message, text: clip(message.text), thought: '', calls }
}
