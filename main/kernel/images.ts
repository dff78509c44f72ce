/** Turns the images of prompts and tool results into what the model is given: themselves, or a note that reads them. */
import { randomUUID } from 'node:crypto'
import { handleOf, type ImageAttachment } from '../../shared/attachments.ts'
import type { Message } from '../../shared/messages.ts'
import { type ImageStep, imageTokens, type UnreadImage, unreadImages } from '../../shared/vision.ts'
import { Excerpt } from '../workspace/excerpt.ts'
import { requestOf } from './carried.ts'
import type { TaskContext } from './task-context.ts'
import type { ResultLimit } from './toolbox.ts'
import type { Room } from './window.ts'

export interface ReadRequest {
  image: ImageAttachment
  question: string | null
  signal: AbortSignal
  onStep(step: ImageStep, fraction: number | null): void
}

export interface Findings {
  /** By OCR. Null if that failed, and empty if there is none. */
  text: string | null
  /** The vision model's description, or its answer. */
  seen: string | null
  by: string[]
  /** For the user: what could not be done, and why. */
  problems: string[]
}

export interface ImageSource {
  /** It rejects only when it is stopped. */
  read(request: ReadRequest): Promise<Findings>
  dataUrl(image: ImageAttachment): Promise<string>
}

/** New images that, with the request's, would take more of the budget than this are read, even for a model that takes images. */
const MAX_DIRECT_SHARE = 0.6

/** Appends a note for each image that the model cannot be sent. Nothing earlier changes. */
export async function readImages(context: TaskContext, room: Room): Promise<void> {
  const { conversation, images, signal, progress, record } = context
  const wanted = await toBeRead(context, room)
  const count = wanted.length
  // Images that arrive together share the room of one and a half tool results.
  const limit = { ...room.result, maxTokens: room.result.maxTokens * Math.min(1, 1.5 / count) }
  const told = new Set<string>()
  for (const [index, { image, message }] of wanted.entries()) {
    await context.unpaused()
    signal.throwIfAborted()
    const { hash, name } = image
    const question = (message.role === 'tool' && message.question) || null
    const findings = await images.read({
      image,
      question,
      signal,
      onStep: (step, fraction) =>
        progress({ phase: 'image', step, name, number: index + 1, count, fraction }),
    })
    conversation.add({
      id: randomUUID(),
      role: 'user',
      source: 'note',
      text: readingNote(image, question, findings, limit),
      reading: { hash, name, by: findings.by },
    })
    for (const text of findings.problems) {
      if (!told.has(text)) record({ type: 'engine-notice', text })
      told.add(text)
    }
  }
  if (count > 0) progress(null)
}

async function toBeRead(context: TaskContext, room: Room): Promise<UnreadImage[]> {
  const { messages } = context.conversation
  const unread = unreadImages(messages)
  if (!room.takesImages || unread.length === 0) return unread
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant')
  const fresh = unread.filter(({ message }) => messages.indexOf(message) > lastReply)
  // No compaction can drop the request's own images.
  const request = requestOf(messages)
  const tokens = unread
    .filter((each) => fresh.includes(each) || request.includes(each.message))
    .reduce((sum, { image }) => sum + imageTokens(image), 0)
  const tooLarge = fresh.length > 0 && tokens > room.budget * MAX_DIRECT_SHARE
  if (tooLarge) {
    const text = 'The images would take too much of the window, so the model gets their readings.'
    context.record({ type: 'engine-notice', text })
  }
  // The reading of an image that has gone from the disk says so.
  const data = await imageData(context, room, messages)
  return unread.filter((each) => (tooLarge && fresh.includes(each)) || !data.has(each.image.hash))
}

/** The images that go with these messages as they are, as data URLs by hash. */
export async function imageData(
  { images }: TaskContext,
  room: Room,
  messages: Message[],
): Promise<Map<string, string>> {
  const data = new Map<string, string>()
  for (const { image } of room.takesImages ? unreadImages(messages) : []) {
    const url = await images.dataUrl(image).catch(() => null)
    if (url !== null) data.set(image.hash, url)
  }
  return data
}

function readingNote(
  image: ImageAttachment,
  question: string | null,
  { text, seen }: Findings,
  limit: ResultLimit,
): string {
  const missing = question
    ? 'No vision model could answer the question.'
    : 'No vision model has described it.'
  const lines = [
    seen === null ? missing : `${question ? 'Answer' : 'What it shows'}: ${seen}`,
    text === null
      ? 'Its text could not be read.'
      : text
        ? `Its text, by OCR:\n${text}`
        : 'OCR found no text in it.',
  ]
  const excerpt = new Excerpt(limit.maxChars).add(lines.join('\n').toWellFormed())
  const body = excerpt.clip(
    excerpt.room(limit),
    ({ chars }) => `[${chars} characters are left out to fit the window.]`,
    0.7,
  )
  return `[The image ${handleOf(image)}, ${image.width} × ${image.height} pixels]\n${body}`
}
