import { randomUUID } from 'node:crypto'
import { FlotillaError } from '../../shared/errors.ts'
import type { Outcome } from '../../shared/events.ts'
import { counted } from '../../shared/wording.ts'
import { ImagesRefused } from '../engine/engine.ts'
import { CallGuard } from './call-guard.ts'
import { runCalls } from './calls.ts'
import { fitContext } from './context.ts'
import { isEmptyClaim } from './empty-claim.ts'
import { Finishing } from './finishing.ts'
import { lookFirst, mustReadFirst } from './first-look.ts'
import { readImages } from './images.ts'
import { deadlineNote, NO_CHANGE_NOTE } from './notes.ts'
import { ReplyGuard } from './reply-guard.ts'
import { giveShortDocuments } from './short-documents.ts'
import { stopOf, TaskStop } from './stop.ts'
import type { TaskContext } from './task-context.ts'
import { takeTurn } from './turn.ts'
import { openRoom, type Room } from './window.ts'

/**
 * Runs turns until the task is finished or a limit is reached. The conversation ends with the prompt.
 * It rejects when the task fails, and when the user stops it.
 */
export async function runTask(context: TaskContext): Promise<Outcome> {
  const finishing = new Finishing(context)
  try {
    await runTurns(context, await begin(context), finishing)
    return finishing.completed()
  } catch (error) {
    const stop = stopOf(context.signal.aborted ? context.signal.reason : error)
    if (stop === null) throw error
    return finishing.stopped(stop)
  }
}

/** Compacts an idle session's conversation. */
export async function runCompaction(context: TaskContext): Promise<Outcome> {
  const settings = { ...context.settings, context_lines: false }
  await fitContext({ ...context, settings }, await begin(context), {
    thinking: settings.thinking,
    force: 'manual',
  })
  return { outcome: 'completed' }
}

async function begin(context: TaskContext): Promise<Room> {
  await context.unpaused()
  context.signal.throwIfAborted()
  return openRoom(context)
}

async function runTurns(context: TaskContext, room: Room, finishing: Finishing): Promise<void> {
  const { conversation, toolbox, inbox, bounds, settings, signal, hooks } = context
  await context.brief(room)
  await lookFirst(context, room)
  const replies = new ReplyGuard()
  let calls = { frame: conversation.frame, guard: new CallGuard(toolbox) }
  for (let turns = 0; ; turns++) {
    await context.unpaused()
    signal.throwIfAborted()
    if (turns >= bounds.maxTurns())
      throw new TaskStop('max_turns', `The task reached its limit of ${counted(turns, 'turn')}.`)
    if (hooks) await hooks.beforeTurn()
    signal.throwIfAborted()
    inbox.deliver(room.result)
    await context.brief(room)
    await giveShortDocuments(context, room)
    const deadline = bounds.checkDeadline()
    if (deadline)
      conversation.addWith({ type: 'deadline-told', deadline: deadline.at }, [
        { source: 'note', text: deadlineNote(deadline) },
      ])

    const { reply, finish, cutBy } = await fittedTurn(context, room, settings.thinking && replies.mayThink)
    if (hooks) await hooks.afterTurn(reply, finish)
    if (calls.frame !== conversation.frame)
      calls = { frame: conversation.frame, guard: new CallGuard(toolbox) }
    const terms = { ...room.result, readFirst: mustReadFirst(room, conversation.frame) }
    const results = await runCalls(context, reply.calls, terms, calls.guard)
    signal.throwIfAborted()
    if (finish === 'aborted')
      throw new FlotillaError('engine', 'The engine ended the reply before it was finished.')
    calls.guard.check()
    const note = replies.review(reply, finish, results, cutBy)
    if (note !== null && cutBy)
      conversation.add({ id: randomUUID(), role: 'user', source: 'note', about: 'hook', text: note })
    else if (note !== null) conversation.addNote(note)
    else if (room.untrained && results.length === 0 && isEmptyClaim(conversation.messages))
      conversation.add({
        id: randomUUID(),
        role: 'user',
        source: 'note',
        about: 'claim',
        text: NO_CHANGE_NOTE,
      })
    else if (results.length === 0 && !hooks?.steering && (await finishing.settle(room.result))) return
  }
}

/** A server may refuse a prompt that fits by the estimate. It then gets a compacted one, once. One that refuses images gets their readings. */
async function fittedTurn(context: TaskContext, room: Room, thinking: boolean): ReturnType<typeof takeTurn> {
  const { conversation, inbox } = context
  await readImages(context, room)
  const input = await fitContext(context, room, { thinking, force: inbox.takeCompaction() ? 'manual' : null })
  const length = conversation.messages.length
  try {
    return await takeTurn(context, room, { input, thinking })
  } catch (error) {
    if (error instanceof ImagesRefused && conversation.messages.length === length) {
      const text = `The server did not take the images, so the model gets their readings. ${error.message}`
      context.record({ type: 'engine-notice', text })
      room.takesImages = undefined
      return fittedTurn(context, room, thinking)
    }
    const refused =
      error instanceof FlotillaError && error.kind === 'context' && conversation.messages.length === length
    if (!refused || !conversation.messages.some(({ role }) => role === 'assistant')) throw error
    return takeTurn(context, room, {
      input: await fitContext(context, room, { thinking, force: 'refused' }),
      thinking,
    })
  }
}
