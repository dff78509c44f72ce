/** A model with no training in tools guesses at files instead of reading them, so it is made to see them. */

import { randomUUID } from 'node:crypto'
import type { Frame } from '../../shared/messages.ts'
import { isPrompt } from '../../shared/messages.ts'
import { lookNote } from './notes.ts'
import type { TaskContext } from './task-context.ts'
import type { Room } from './window.ts'

export function mustReadFirst(room: Room, frame: Frame): boolean {
  return room.untrained === true && frame.tools.some(({ name }) => name === 'read')
}

/** Follows a session's first prompt with the project's file names, and the small files that the prompt names. */
export async function lookFirst(
  { conversation, toolbox, signal, hooks }: TaskContext,
  room: Room,
): Promise<void> {
  const { frame, messages } = conversation
  const prompt = messages.findLast(isPrompt)
  const begun = messages.some((message) => message.role !== 'user' || message.about !== undefined)
  if (!mustReadFirst(room, frame) || !prompt || begun) return
  const look = await toolbox.firstLook(prompt.text, { ...room.result, signal, hooks })
  const text = lookNote(look)
  const seen = look.shown.flatMap((file) => file.seen ?? [])
  if (text && !signal.aborted)
    conversation.add({ id: randomUUID(), role: 'user', source: 'note', about: 'look', text, seen })
}
