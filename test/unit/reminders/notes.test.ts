import { expect, test } from 'vitest'
import { editPrompt } from '../../../main/fleet/branching.ts'
import { exportMarkdown } from '../../../main/fleet/export.ts'
import { addNote, cancelNote } from '../../../main/fleet/user-notes.ts'
import type { Message } from '../../../shared/messages.ts'
import { MAX_NOTE_CHARS, noteIn } from '../../../shared/notes.ts'
import { settled } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const DONE = { text: 'Done.' }
const outline = (messages: Message[] = []) =>
  messages.map((message) => {
    if (message.role !== 'user') return message.role
    return message.source === 'background' ? `note ${noteIn(message.text)}` : message.text
  })

test('a note starts no task, survives a crash, is stored once, and goes before the next prompt', async () => {
  const bench = scriptedFleet([DONE, DONE])
  const first = bench.start('First')
  await settled(bench.fleet, first)
  expect([addNote(first, ' CI is red ', 'ci'), addNote(first, 'Other words', 'ci')]).toEqual([true, false])
  addNote(first, 'Taken back', 'gone')
  cancelNote(first, 'gone')
  expect(first.row).toMatchObject({ mark: 'unseen', busy: false })
  expect(exportMarkdown(first.log.events())).toContain('**Your note:** CI is red')

  await bench.crash()
  const session = bench.fleet.get(first.id)
  session.tasks.send('Second')
  await settled(bench.fleet, session)
  expect(outline(bench.engine.requests[1]?.messages)).toEqual([
    'First',
    'assistant',
    'note CI is red',
    'Second',
  ])
  expect(addNote(session, 'CI is red', 'ci')).toBe(false)
  expect(session.log.state.notes).toEqual([])
  expect(() => cancelNote(session, 'ci')).toThrow('already')
  expect(bench.store.search('is red')).toHaveLength(1)
  expect(bench.store.recentPrompts(session.id)).toEqual(['Second', 'First'])
})

test("a note to a running task follows the calls' results, only extends the prompt, and outlives a retry", async () => {
  const { fleet, engine, start } = scriptedFleet()
  const replies = [calling('search', {}), DONE, DONE, DONE]
  engine.reply = () => {
    if (replies.length === 4) addNote(session, 'Use tabs')
    return replies.shift()
  }
  const session = start('First')
  await settled(fleet, session)
  const [before, after] = engine.requests.map(({ messages }) => messages)
  expect(outline(after)).toEqual(['First', 'assistant', 'tool', 'note Use tabs'])
  expect(after?.slice(0, 1)).toEqual(before)
  for (const _ of [1, 2]) {
    await editPrompt(session, null, null)
    await settled(fleet, session)
    expect(outline(engine.requests.at(-1)?.messages)).toEqual(['note Use tabs', 'First'])
  }
})

test('a note that comes during the last turn does not reopen the task', async () => {
  const { fleet, engine, start } = scriptedFleet()
  const replies = [{ text: 'One half', finish: 'length' } as const, DONE]
  engine.reply = () => {
    addNote(session, 'Late')
    return replies.shift()
  }
  const session = start('First')
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(session.log.state.notes).toHaveLength(2)
})

test('an empty note, a long one and one too many are refused with the cause', async () => {
  const { fleet, start } = scriptedFleet([DONE])
  const session = start('First')
  await settled(fleet, session)
  expect(() => addNote(session, ' \n')).toThrow('The note is empty.')
  expect(() => addNote(session, 'x'.repeat(MAX_NOTE_CHARS + 1))).toThrow('longer than 4,000 characters')
  for (const id of ['a', 'b', 'c', 'd']) addNote(session, 'x'.repeat(MAX_NOTE_CHARS), id)
  expect(() => addNote(session, 'More')).toThrow('no room beside the 4 notes')
  expect(addNote(session, 'More', 'a')).toBe(false)
})
