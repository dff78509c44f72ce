/** The user's notes: background for a session that starts no task. */

import { z } from 'zod'
import { id } from './command-parts.ts'
import { textSchema } from './input-limits.ts'

export const MAX_NOTE_CHARS = 4_000
/** What may wait for one turn, so that a script in a loop cannot fill the window. */
export const MAX_WAITING_NOTES = 50
export const MAX_WAITING_CHARS = 16_000

export interface Note {
  noteId: string
  text: string
}

export type NoteEvent =
  /** It waits until a message with its id is logged. */
  ({ type: 'note-added' } & Note) | { type: 'note-cancelled'; noteId: string }

const HEAD = 'Background from the user, which needs no reply:\n'

/** The words that the model reads. */
export function noteForModel(text: string): string {
  return HEAD + text
}

/** The user's own words in such a message. */
export function noteIn(message: string): string {
  return message.slice(HEAD.length)
}

export function withoutNote(notes: Note[], noteId: string | undefined): Note[] {
  return noteId === undefined ? notes : notes.filter((note) => note.noteId !== noteId)
}

export const noteTextSchema = textSchema('note', MAX_NOTE_CHARS, 'Put it in a file, and name that in a note.')

export const noteCommands = [
  z.object({ type: z.literal('note.add'), session: id, text: noteTextSchema }),
  /** Takes back a note that the model has not been given. */
  z.object({ type: z.literal('note.cancel'), session: id, noteId: id }),
] as const
