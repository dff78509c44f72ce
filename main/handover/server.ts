import { once } from 'node:events'
import { createServer } from 'node:net'
import { messageOf, toErrorData } from '../../shared/errors.ts'
import { sortOfError } from '../base/log-text.ts'
import type { Fleet } from '../fleet/fleet.ts'
import { addNote } from '../fleet/user-notes.ts'
import { runWorktreeCommand } from '../fleet/worktree-commands.ts'
import { claimAddress, type Note, releaseAddress, sameToken } from './address.ts'
import { type Attendance, attendTask } from './attend.ts'
import { Channel } from './channel.ts'
import {
  helloSchema,
  MAX_GREETING_BYTES,
  MAX_REQUEST_BYTES,
  type Marks,
  type Noted,
  requestSchema,
  type Update,
  VERSION,
} from './protocol.ts'
import { stageTask } from './stage-task.ts'

export interface HandoverHost {
  fleet: Fleet
  dataDir: string
  log(text: string): void
}

const HELLO_MS = 30_000
/** How long quitting waits for a client to take its last updates. */
const FAREWELL_MS = 1_000

/** Takes tasks from the command line for the app. Returns a function that ends it. */
export function serveHandover(host: HandoverHost): () => Promise<void> {
  const { dataDir, log } = host
  const channels = new Set<Channel>()
  let note: Note
  const server = createServer((socket) => {
    const channel = new Channel(socket)
    channels.add(channel)
    socket.once('close', () => channels.delete(channel))
    void converse(channel, note, host).finally(() => channel.end())
  })
  server.on('error', (error) => log(`The hand-over's socket failed: ${error.message}`))

  async function listen(outside: boolean): Promise<void> {
    note = claimAddress(dataDir, { outside })
    await once(server.listen(note.address), 'listening')
  }
  // Some file systems hold no sockets. The app works without one, and `run` is then told who has the folder.
  const listening = listen(false)
    .catch(() => listen(true))
    .catch((error: unknown) => log(`The command line cannot hand tasks over: ${messageOf(error)}`))

  return async () => {
    await listening
    const closed = new Promise((resolve) => server.close(resolve))
    for (const channel of channels) channel.end()
    const timer = setTimeout(() => {
      for (const channel of channels) channel.drop()
    }, FAREWELL_MS)
    await closed
    clearTimeout(timer)
    releaseAddress(dataDir)
  }
}

/** One connection runs at most one task, which goes on if the connection ends. */
async function converse(channel: Channel, note: Note, { fleet, log }: HandoverHost): Promise<void> {
  const hello = await channel.receive(helloSchema, MAX_GREETING_BYTES, HELLO_MS)
  if (hello === null || !sameToken(hello.secret, note.secret)) return
  channel.send({ proof: note.proof, version: VERSION })
  const update = (message: Update): void => channel.send(message)
  let attendance: Attendance | undefined
  for (;;) {
    const request = await channel.receive(requestSchema, MAX_REQUEST_BYTES)
    if (request === null) return attendance?.leave()
    try {
      if (request.type === 'marks')
        channel.send(fleet.rows().map(({ id, mark, detail }) => ({ id, mark, detail })) satisfies Marks)
      else if (request.type === 'worktree')
        update({ type: 'done', value: await runWorktreeCommand(fleet, request.command) })
      else if (request.type === 'note') {
        const stored = addNote(fleet.get(request.session), request.text, request.id)
        channel.send({ type: 'noted', stored } satisfies Noted)
      } else if (request.type === 'run')
        attendance ??= attendTask(fleet, await stageTask(fleet, request.task), { update, alone: false })
      else attendance?.control(request)
    } catch (error) {
      if (attendance) log(`The command line's ${request.type} was refused: ${sortOfError(error)}`)
      else update({ type: 'refused', error: toErrorData(error) })
    }
  }
}
