import fc from 'fast-check'
import { expect, test } from 'vitest'
import { estimateSize } from '../../../main/engine/endpoint/prompt-size.ts'
import { editPrompt } from '../../../main/fleet/branching.ts'
import { exportJson } from '../../../main/fleet/export.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { addNote } from '../../../main/fleet/user-notes.ts'
import { PLAN_NOTE } from '../../../main/kernel/notes.ts'
import { TOOL_SPECS } from '../../../main/tools/built-in.ts'
import { FlotillaError } from '../../../shared/errors.ts'
import { hasPlan } from '../../../shared/plan.ts'
import { applyToTranscript } from '../../../shared/transcript.ts'
import { eventsOf, messagesOf, settled, sourceOf, until } from '../../support/follow.ts'
import { present } from '../../support/present.ts'
import { calling, NEVER, type ScriptedReply } from '../../support/scripted-engine.ts'
import { openScriptedFleet, scriptedFleet } from '../../support/scripted-fleet.ts'

const REQUEST = 'Read every part, and tell me which names the walrus.'
const SUMMARY = { text: 'I have read some parts, and none names the walrus so far.' }
const { opening } = estimateSize({
  frame: { id: '', system: '', tools: TOOL_SPECS, createdAt: 0 },
  messages: [],
})
/** Its budget holds the tools, and 570 tokens for the system prompt and the whole conversation. */
const TIGHTEST_WINDOW = Math.ceil((opening + 570) / 0.75)
const DONE = { text: 'Done.' }
const prose = (part: number, lines: number) =>
  Array.from(
    { length: lines },
    (_, line) => `Part ${part} tells of harbour ${line} and the ships in it.\n`,
  ).join('')
const parts = (count: number, lines: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, part) => [`${part}.txt`, prose(part, lines)]))
const reads = (count: number) =>
  Array.from({ length: count }, (_, part) => calling('read', { path: `${part}.txt` }))
const kinds = (session: Session) =>
  session.log
    .events()
    .reduce(applyToTranscript, [])
    .map(({ kind }) => kind)

function reading(
  replies: ScriptedReply[],
  files: Record<string, string>,
  summary: ScriptedReply = SUMMARY,
  open = scriptedFleet,
) {
  const bench = open([], files)
  bench.engine.counting = true
  bench.engine.reply = ({ plain }) => (plain ? summary : replies.shift())
  const turns = () => bench.engine.requests.filter(({ plain }) => !plain)
  return Object.assign(bench, { turns, lastHeard: () => present(turns().at(-1)).messages })
}

test.for([
  ['model', SUMMARY],
  ['flotilla', { error: new Error('It broke.') }],
  ['flotilla', calling('search', {})],
  ['flotilla', {}],
] as const)(
  'a 40-turn task completes in an 8k window and still knows its request (summary by %s)',
  async ([by, summary]) => {
    const { fleet, store, start, turns } = reading([...reads(39), DONE], parts(39, 40), summary)
    const session = start(REQUEST)
    expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
    expect(turns()).toHaveLength(40)
    for (const [turn, request] of turns().entries()) {
      expect(estimateSize(request).tokens).toBeLessThanOrEqual(6144)
      expect(request.messages.filter(({ text }) => text === REQUEST)).toHaveLength(1)
      if (turn > 0)
        expect(request.messages.findLast(({ role }) => role === 'tool')?.text).toContain(
          prose(turn - 1, 40).trim(),
        )
    }
    const compactions = eventsOf(session, 'compacted')
    expect(new Set(compactions.map((event) => event.by))).toEqual(new Set([by]))
    expect(compactions.length).toBeLessThan(9)
    expect(kinds(session).filter((kind) => kind === 'tool')).toHaveLength(39)
    expect(store.search('names the walrus').filter(({ role }) => role === 'prompt')).toHaveLength(1)
    expect(
      exportJson(session.id, session.log.events()).calls.filter(({ cause }) => cause === 'compaction'),
    ).toHaveLength(compactions.length)
  },
)

test('the summary is asked for at the end of the last reply, without the result that overflows', async () => {
  const { fleet, engine, start } = reading([...reads(5), DONE], parts(5, 100))
  await settled(fleet, start(REQUEST))
  const index = engine.requests.findIndex(({ plain }) => plain)
  const at = (offset: number) => present(engine.requests[index + offset])
  const [before, asked, after] = [at(-1), at(0), at(1)]
  expect(asked).toMatchObject({ key: before.key, frame: before.frame, thinking: false })
  expect(asked.messages.slice(0, -3)).toEqual(before.messages)
  expect(asked.messages.slice(-3)).toMatchObject([
    { id: before.replyId },
    { text: 'The result follows after the summary.' },
    { source: 'note' },
  ])
  expect(after.frame).toEqual({ ...before.frame, id: expect.not.stringMatching(before.frame.id) })
  expect(after.messages[0]?.text).toContain(SUMMARY.text)
})

test.for<[number, number]>([
  [60, 0],
  [2000, 3],
])('ten steps that each read %i lines in a 16k window are compacted %i times', async ([lines, times]) => {
  const { fleet, engine, start } = reading([...reads(10), DONE], parts(10, lines))
  engine.window = 16_384
  const session = start(REQUEST)
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(eventsOf(session, 'compacted')).toHaveLength(times)
})

test('whatever the steps, every prompt fits its budget, has the request, and pairs calls with results', async () => {
  const step = fc.oneof(
    fc.array(fc.nat(5), { minLength: 1, maxLength: 7 }).map((some) => ({ some })),
    fc.integer({ min: 1, max: 60 }).map((lines) => ({ lines })),
  )
  const files = Object.fromEntries(
    [1, 10, 40, 100, 300, 900].map((lines, part) => [`${part}.txt`, prose(part, lines)]),
  )
  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 12 }),
    fc.constantFrom(TIGHTEST_WINDOW, 4096, 8192),
    fc.boolean(),
    async (steps, window, able) => {
      const replies = steps.map((next, index) =>
        'lines' in next
          ? calling('write', { path: `out${index}.txt`, content: prose(index, next.lines) })
          : {
              calls: next.some.map((part, call) => ({
                name: 'read',
                arguments: { path: `${part}.txt`, limit: 1000 + index * 10 + call },
              })),
            },
      )
      const bench = reading([...replies, DONE], files, able ? SUMMARY : {}, openScriptedFleet)
      bench.engine.window = window
      try {
        expect(await settled(bench.fleet, bench.start(REQUEST))).toEqual({ outcome: 'completed' })
        for (const request of bench.engine.requests) {
          const { messages, maxOutput } = request
          expect(estimateSize(request).tokens + maxOutput).toBeLessThanOrEqual(window)
          expect(messages[0]?.role).toBe('user')
          expect(messages.some(({ text }) => text === REQUEST)).toBe(true)
          expect(messages.flatMap((message) => (message.role === 'tool' ? message.callId : []))).toEqual(
            messages.flatMap((message) =>
              message.role === 'assistant' ? message.calls.map(({ id }) => id) : [],
            ),
          )
        }
      } finally {
        await bench.dispose()
      }
    },
  )
  await fc.assert(property, { seed: 18, numRuns: 30 })
}, 60_000)

test('a request that is resumed or steered is carried whole, with the files that were changed', async () => {
  const write = calling('write', { path: 'out.txt', content: 'x' })
  const { fleet, start, lastHeard } = reading([write, ...reads(12), DONE], parts(12, 100))
  const session = start(REQUEST, 'auto', { max_turns: 1 })
  await settled(fleet, session)
  session.limits.set({ max_turns: 50 })
  session.tasks.resume()
  session.tasks.send('Be quick.', { steer: true })
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  const last = lastHeard()
  expect(eventsOf(session, 'compacted').length).toBeGreaterThan(1)
  expect(last.filter((message) => sourceOf(message) === 'prompt').map(({ text }) => text)).toEqual([
    REQUEST,
    'Continue.',
    'Be quick.',
  ])
  expect(last[0]?.text).toMatch(/Files changed so far: out.txt$/)
})

test('a prompt that can never fit fails with nothing lost, and the next one still works', async () => {
  const { fleet, start, lastHeard } = reading([DONE, DONE], {})
  const session = start('Hello')
  session.tasks.send(prose(0, 900))
  expect(await settled(fleet, session)).toMatchObject({ outcome: 'failed', error: { kind: 'context' } })
  expect(eventsOf(session, 'compacted')).toEqual([])
  session.tasks.send('Never mind.')
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(lastHeard()[0]?.text).toContain('The user asked: Part 0 tells')
})

test('two compactions that free nothing fail the task', async () => {
  const { fleet, engine, settings, start } = reading(reads(1), parts(1, 100))
  const session = start(REQUEST)
  await until(fleet, () => engine.requests.length === 1)
  await settled(fleet, session)
  settings.max_input_tokens = estimateSize(present(engine.requests[0])).tokens + 2
  session.tasks.send(REQUEST)
  expect(await settled(fleet, session)).toMatchObject({
    error: { kind: 'context', message: expect.stringContaining('two compactions') },
  })
})

test('a server that refuses a prompt which seemed to fit gets a compacted one', async () => {
  const refusal = { error: new FlotillaError('context', 'Too long.') }
  const { fleet, start } = reading([...reads(4), refusal, DONE], parts(4, 60))
  const session = start(REQUEST)
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(eventsOf(session, 'compacted')).toHaveLength(1)
})

test('a conversation is compacted by hand, idle or at the next turn, and a prompt from before can still be edited', async () => {
  const held = Promise.withResolvers<void>()
  const bench = reading(
    [...reads(3), DONE, ...reads(2), { ...reads(3)[2], hold: held.promise }, DONE, DONE],
    parts(3, 40),
  )
  const { fleet, turns, lastHeard } = bench
  const session = bench.start(REQUEST)
  await settled(fleet, session)
  session.tasks.compact()
  await settled(fleet, session)
  expect(turns()).toHaveLength(4)
  expect(session.log.state.contextTokens).toBe(present(eventsOf(session, 'compacted')[0]).after)
  session.tasks.send('Again')
  await until(fleet, () => eventsOf(session, 'turn-started').length === 8)
  session.tasks.compact()
  held.resolve()
  await settled(fleet, session)
  expect(
    eventsOf(session, 'compacted').map(({ manual, before, after }) => [manual, after < before * 0.8]),
  ).toEqual([
    [true, true],
    [true, true],
  ])
  await editPrompt(session, present(messagesOf(session, 'user')[0]).id, 'Something else')
  await settled(fleet, session)
  expect(lastHeard()).toMatchObject([{ text: 'Something else' }])
  expect(kinds(session)).toEqual(['prompt', 'text'])
})

test("Flotilla's own summary names a step that was repeated once", async () => {
  const { fleet, start } = reading([...reads(1), ...reads(1), ...reads(2).slice(1), DONE], parts(2, 40), {})
  const session = start(REQUEST)
  await settled(fleet, session)
  session.tasks.compact()
  await until(fleet, () => eventsOf(session, 'compacted').length === 1)
  expect(eventsOf(session, 'compacted')[0]?.summary.match(/read \d.txt/g)).toEqual([
    'read 0.txt',
    'read 1.txt',
  ])
})

test('Stop during a summary leaves the conversation as it was', async () => {
  const { fleet, start } = reading(reads(6), parts(6, 100), { hold: NEVER })
  const session = start(REQUEST)
  await until(fleet, () => session.log.state.openCall?.source === 'summary')
  expect(session.row.detail).toBe('compacting')
  session.tasks.stop()
  expect(await settled(fleet, session)).toEqual({ outcome: 'cancelled' })
  expect(eventsOf(session, 'frame-started')).toHaveLength(1)
})

test('the model gets one line for each rise from 40%, none after a restart, and none with the setting off', async () => {
  const lines = (session: Session) =>
    messagesOf(session, 'user')
      .flatMap(({ text }) => /is (\d+)% full/.exec(text)?.[1] ?? [])
      .map((percent) => Math.floor(Number(percent) / 20) * 20)
  const bench = reading([...reads(8), DONE, DONE, ...reads(8), DONE], parts(8, 40))
  const { id } = bench.start(REQUEST)
  await settled(bench.fleet, bench.fleet.get(id))
  await bench.restart()
  const session = bench.fleet.get(id)
  session.tasks.send('More')
  await settled(bench.fleet, session)
  expect(lines(session)).toEqual([40, 60, 80])
  bench.settings.context_lines = false
  const quiet = bench.start(REQUEST)
  await settled(bench.fleet, quiet)
  expect([lines(quiet), quiet.log.state.bucket]).toEqual([[], 80])
})

test('a retry gets the context line and the deadline notice that the first try had', async () => {
  const { fleet, clocks, start, lastHeard } = reading([...reads(8), DONE, ...reads(8), DONE], parts(8, 40))
  const session = start(REQUEST, 'unrestricted', { deadline_secs: 1000 })
  clocks.now = () => Date.now() + 901_000
  const notes = () =>
    lastHeard().flatMap((message) =>
      sourceOf(message) === 'note' ? message.text.replace(/left: \d+/, '') : [],
    )
  await settled(fleet, session)
  const first = notes()
  await editPrompt(session, null, null)
  await settled(fleet, session)
  expect(first).toHaveLength(4)
  expect(notes()).toEqual(first)
})

test("a compaction at a task's first turn carries the notes that came with its prompt", async () => {
  const { fleet, settings, start, lastHeard } = reading([...reads(3), DONE], parts(3, 100))
  const session = start(REQUEST, 'auto', { max_turns: 3 })
  await settled(fleet, session)
  settings.max_input_tokens = 2500
  addNote(session, prose(7, 40))
  session.tasks.send('Something else')
  await settled(fleet, session)
  expect(lastHeard()).toMatchObject([
    { about: 'summary' },
    { text: expect.stringContaining(prose(7, 40).trim()) },
    { text: expect.stringContaining('stopped the previous task') },
    { text: 'Something else' },
  ])
})

test("plan mode and a forked child's instructions outlast compactions", async () => {
  const bench = reading([...reads(12), DONE], parts(12, 100))
  const { fleet, settings, lastHeard } = bench
  const session = bench.start(REQUEST, 'plan')
  await settled(fleet, session)
  expect(eventsOf(session, 'compacted').length).toBeGreaterThan(1)
  expect(lastHeard().slice(1, 3)).toMatchObject([{ text: PLAN_NOTE }, { text: REQUEST }])
  const replies = [...reads(12), DONE]
  bench.engine.reply = ({ plain }) => (plain ? SUMMARY : replies.shift())
  settings.kinds = { terse: { instructions: 'Answer in one word.' } }
  const child = session.children.start({ task: 'Look again.', kind: 'terse', fork: true })
  await settled(fleet, child)
  expect(eventsOf(child, 'compacted').length).toBeGreaterThan(1)
  expect(lastHeard()).toContainEqual(expect.objectContaining({ text: 'Answer in one word.' }))
})

test.for(['done', 'stopped', 'crashed'] as const)(
  'a compaction by hand (%s) earns no mark, and leaves the last task to be resumed',
  async (end) => {
    const bench = reading([...reads(3), DONE], parts(3, 40), end === 'done' ? SUMMARY : { hold: NEVER })
    let session = bench.start(REQUEST, 'plan', { max_turns: 3 })
    await settled(bench.fleet, session)
    session.markSeen()
    const { task } = session.log.state
    session.tasks.compact()
    await until(bench.fleet, () => session.log.state.openCall?.source === 'summary')
    if (end === 'stopped') session.tasks.stop()
    if (end === 'crashed') await bench.crash()
    session = bench.fleet.get(session.id)
    await settled(bench.fleet, session)
    expect(session.log.state.task).toEqual(task)
    expect([session.row.mark, hasPlan(session.log.state)]).toEqual(['idle', false])
    expect(kinds(session).slice(-2)).toEqual(['outcome', end === 'done' ? 'compaction' : 'notice'])
    session.tasks.resume()
    await settled(bench.fleet, session)
    const told = bench.lastHeard().filter(({ text }) => text.includes('previous task'))
    expect(told).toMatchObject([{ text: expect.stringContaining('limit of 3 turns') }])
  },
)
