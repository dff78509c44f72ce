import { connect } from 'node:net'
import { FlotillaError, fromErrorData } from '../../shared/errors.ts'
import { readNote, sameToken } from './address.ts'
import { Channel } from './channel.ts'
import {
  MAX_GREETING_BYTES,
  MAX_UPDATE_BYTES,
  type Marks,
  marksSchema,
  notedSchema,
  type Request,
  type Update,
  updateSchema,
  VERSION,
  welcomeSchema,
} from './protocol.ts'

/** A connection to the app that owns a data folder. */
export interface AppLink {
  send(request: Request): void
  /** Null once the app has gone. */
  next(): Promise<Update | null>
  close(): void
}

const WELCOME_MS = 10_000
const MARKS_MS = 2_000

/** Null when no app answers for the folder. It throws if the app is of another version. */
export async function reachApp(dataDir: string): Promise<AppLink | null> {
  const channel = await greet(dataDir, WELCOME_MS)
  return (
    channel && {
      send: (request) => channel.send(request),
      next: () => channel.receive(updateSchema, MAX_UPDATE_BYTES),
      close: () => channel.drop(),
    }
  )
}

/** The rail's marks, which know of jobs and slots as the log does not. Empty unless an app gives them at once. */
export async function marksOfApp(dataDir: string): Promise<Marks> {
  const channel = await greet(dataDir, MARKS_MS).catch(() => null)
  channel?.send({ type: 'marks' } satisfies Request)
  const marks = await channel?.receive(marksSchema, MAX_UPDATE_BYTES, MARKS_MS)
  channel?.drop()
  return marks ?? []
}

/** Whether the app stored the note. Null when no app answers for the folder. */
export async function noteToApp(
  dataDir: string,
  note: Omit<Extract<Request, { type: 'note' }>, 'type'>,
): Promise<boolean | null> {
  const channel = await greet(dataDir, WELCOME_MS)
  if (channel === null) return null
  channel.send({ type: 'note', ...note } satisfies Request)
  const reply = await channel.receive(notedSchema, MAX_UPDATE_BYTES, WELCOME_MS)
  channel.drop()
  if (reply === null) throw new Error('The Flotilla app did not say whether it has stored the note.')
  if (reply.type === 'refused') throw fromErrorData(reply.error)
  return reply.stored
}

async function greet(dataDir: string, withinMs: number): Promise<Channel | null> {
  const note = readNote(dataDir)
  if (note === null) return null
  const channel = new Channel(connect({ path: note.address }))
  channel.send({ secret: note.secret })
  const welcome = await channel.receive(welcomeSchema, MAX_GREETING_BYTES, withinMs)
  const genuine = welcome !== null && sameToken(welcome.proof, note.proof)
  if (genuine && welcome.version === VERSION) return channel
  channel.drop()
  if (!genuine) return null
  throw new FlotillaError(
    'store',
    `The Flotilla app that has ${dataDir} is version ${welcome.version}, and this command is ${VERSION}. Quit the app, or use another --data-dir.`,
  )
}
