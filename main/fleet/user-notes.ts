/** Stores the user's notes, and hands them to a conversation. */

import { randomUUID } from 'node:crypto'
import { checkNotApi } from '../../shared/api.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { LoggedEvent, SessionEvent } from '../../shared/events.ts'
import { parseInput } from '../../shared/input-limits.ts'
import type { UserMessage } from '../../shared/messages.ts'
import {
  MAX_WAITING_CHARS,
  MAX_WAITING_NOTES,
  noteForModel,
  noteIn,
  noteTextSchema,
} from '../../shared/notes.ts'
import { shownMessages } from '../../shared/shown-messages.ts'
import { formatNumber } from '../../shared/wording.ts'
import type { Session } from './session.ts'

/** Returns the text as it is stored. */
export function checkNote(words: string): string {
  const text = words.trim().toWellFormed()
  if (text === '') throw new FlotillaError('input', 'The note is empty.')
  return parseInput(noteTextSchema, text)
}

/** Returns false, and stores nothing, if the session has had a note with this id. */
export function addNote({ log }: Session, words: string, noteId?: string): boolean {
  checkNotApi(log.state)
  const text = checkNote(words)
  if (noteId !== undefined && log.events().some((old) => old.type === 'note-added' && old.noteId === noteId))
    return false
  const { notes } = log.state
  const chars = notes.reduce((sum, note) => sum + note.text.length, text.length)
  if (notes.length >= MAX_WAITING_NOTES || chars > MAX_WAITING_CHARS) {
    throw new FlotillaError(
      'input',
      `There is no room beside the ${notes.length} notes that wait for this session's next turn: the limit is ${MAX_WAITING_NOTES} notes, or ${formatNumber(MAX_WAITING_CHARS)} characters. Send a prompt, or remove some.`,
    )
  }
  log.record({ type: 'note-added', noteId: noteId ?? randomUUID(), text })
  return true
}

export function cancelNote({ log }: Session, noteId: string): void {
  if (!log.state.notes.some((note) => note.noteId === noteId))
    throw new FlotillaError('input', 'The model has been given that note already.')
  log.record({ type: 'note-cancelled', noteId })
}

/** The notes that wait, as messages. Logging one ends its wait. */
export function waitingNotes({ log }: Session): Omit<UserMessage, 'id' | 'role'>[] {
  return log.state.notes.map(({ noteId, text }) => ({
    source: 'background',
    noteId,
    text: noteForModel(text),
  }))
}

/** The events that have the notes after a message wait again, for when the conversation goes back to it. */
export function notesAfter(events: LoggedEvent[], messageId: string): SessionEvent[] {
  const messages = shownMessages(events).map(({ message }) => message)
  return messages
    .slice(messages.findIndex(({ id }) => id === messageId))
    .flatMap((message): SessionEvent[] =>
      message.role === 'user' && message.noteId !== undefined
        ? [{ type: 'note-added', noteId: message.noteId, text: noteIn(message.text) }]
        : [],
    )
}
