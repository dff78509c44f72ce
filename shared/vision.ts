/** How a model gets what is in an image: as it is, or as a reading. */

import { z } from 'zod'
import { attachmentsOf, type ImageAttachment, isImage } from './attachments.ts'
import type { Message } from './messages.ts'

/** Marks the note that tells the model what is in an image. */
export interface Reading {
  hash: string
  name: string
  /** What read it: `OCR`, and the vision model's name. */
  by: string[]
}

/** `text` is the OCR, and the others are the vision model's. */
export type ImageStep = 'text' | 'queued' | 'loading' | 'looking'

export interface ImageProgress {
  phase: 'image'
  step: ImageStep
  name: string
  /** This is image `number`, from 1, of `count`. */
  number: number
  count: number
  fraction: number | null
}

export const IMAGE_STEPS: Record<ImageStep, string> = {
  text: 'Reading the text in the image',
  queued: 'Waiting for the vision model',
  loading: 'Loading the vision model',
  looking: 'Looking at the image',
}

export function whichImage({ name, number, count }: ImageProgress): string {
  return count > 1 ? `${name}, ${number} of ${count}` : name
}

export interface UnreadImage {
  image: ImageAttachment
  /** The message that brought it. */
  message: Message
}

/** The images that no later note has read. A model that takes images is sent these, and no others. */
export function unreadImages(messages: readonly Message[]): UnreadImage[] {
  const unread: UnreadImage[] = []
  for (const message of messages) {
    const hash = message.role === 'user' && message.reading?.hash
    // An earlier copy may have gone to a server as it was, and then stays so.
    const index = hash ? unread.findLastIndex(({ image }) => image.hash === hash) : -1
    if (index >= 0) unread.splice(index, 1)
    for (const image of attachmentsOf(message).filter(isImage)) unread.push({ image, message })
  }
  return unread
}

/** A guess on the high side of what vision models take. */
export function imageTokens({ width, height }: ImageAttachment): number {
  return Math.max(256, Math.ceil((width * height) / 750))
}

export interface VisionModel {
  id: string
  name: string
  path: string
  projector: string
  /** Of both files. */
  bytes: number
}

export interface VisionServerPlace {
  from: 'package' | 'build' | 'path'
  path: string
}

/** Which model describes an image, or why none does. */
export type VisionPlan =
  | { model: VisionModel; server: VisionServerPlace; own: boolean }
  | { model: null; lack: 'off' | 'model' | 'chosen' | 'memory' | 'server'; why: string }

export interface VisionStatus {
  /** For the app's model. */
  plan: VisionPlan
  server: VisionServerPlace | null
  models: VisionModel[]
}

/** Starts the notice that no vision model could be used. */
export const ONLY_TEXT = 'Only the text in images is read.'

export const GET_SERVER = 'Put llama.cpp’s llama-server on PATH or, in a checkout, run npm run build:server.'

export const visionCommands = [z.object({ type: z.literal('vision.status') })] as const

export interface VisionResults {
  'vision.status': VisionStatus
}
