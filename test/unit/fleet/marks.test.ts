import { EventEmitter } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import type { BrowserWindow } from 'electron'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Viewer } from '../../../main/desktop/viewer.ts'
import { Attention } from '../../../main/fleet/attention.ts'
import { freshStart } from '../../../main/fleet/branching.ts'
import { MARKS, type Mark, type SessionRow } from '../../../shared/rail.ts'
import { settled, until } from '../../support/follow.ts'
import { calling, NEVER, type ScriptedReply } from '../../support/scripted-engine.ts'
import { openScriptedFleet, scriptedFleet } from '../../support/scripted-fleet.ts'

/** As much of a window as a viewer looks at. */
class FakeWindow extends EventEmitter {
  readonly webContents = Object.assign(new EventEmitter(), { send() {} })
  readonly viewer = new Viewer(this as unknown as BrowserWindow, { kind: 'main' })
  state = 'focus'
  open: number | null = null
  isDestroyed = () => this.state === 'closed'
  isVisible = () => this.state !== 'hide'
  isFocused = () => this.state !== 'blur'
  isMinimized = () => this.state === 'minimize'
}

/** The rules of the marks, written a second time and as plainly as can be. */
class Expected {
  task: 'none' | 'running' | 'asking' = 'running'
  diamond = false
  failed = false

  get mark(): Mark {
    if (this.failed) return 'failed'
    if (this.task === 'asking') return 'needs-you'
    if (this.diamond) return 'unseen'
    return this.task === 'running' ? 'running' : 'idle'
  }
}

const SESSIONS = [0, 1, 2]
const session = fc.constantFrom(...SESSIONS)
const window = fc.constantFrom(0, 1)
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ do: fc.constant('show'), session, window }) },
  {
    weight: 3,
    arbitrary: fc.record({
      do: fc.constantFrom(
        'focus',
        'blur',
        'hide',
        'minimize',
        'closed',
        'render-process-gone',
        'did-navigate',
      ),
      session,
      window,
    }),
  },
  {
    weight: 8,
    arbitrary: fc.record({
      do: fc.constantFrom('send', 'send', 'complete', 'complete', 'fail', 'ask', 'cancel', 'fresh'),
      session,
      window,
    }),
  },
  { weight: 1, arbitrary: fc.record({ do: fc.constantFrom('restart', 'crash'), session, window }) },
)

test('in any order of events the marks follow their rules, and rail, tray and badge agree', async () => {
  const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), async (steps) => {
    const bench = openScriptedFleet()
    const turns = new Map<string, (reply: ScriptedReply) => void>()
    bench.engine.reply = ({ key }) => {
      const { promise, resolve } = Promise.withResolvers<void>()
      const reply: ScriptedReply = { text: 'Words.', hold: promise }
      turns.set(key, (end) => resolve(void Object.assign(reply, end)))
      return reply
    }
    const ids = SESSIONS.map((index) => bench.start(`Session ${index}`).id)
    const expected = SESSIONS.map(() => new Expected())
    let windows!: FakeWindow[]
    let rail!: Map<string, SessionRow>
    let attention!: Attention
    let sent = 0
    function connect() {
      windows = [new FakeWindow(), new FakeWindow()]
      rail = new Map(bench.fleet.rows().map((row) => [row.id, row]))
      attention = new Attention(
        bench.fleet,
        () => {},
        () => {},
      )
      bench.fleet.subscribe((push) => {
        if (push.type !== 'row') return
        expect(push.row, 'only changed rows are sent').not.toEqual(rail.get(push.row.id))
        rail.set(push.row.id, push.row)
        sent += 1
      })
    }

    async function apply({ do: action, session: index, window: which }: (typeof steps)[number]) {
      const real = bench.fleet.get(ids[index] as string)
      const model = expected[index] as Expected
      const win = windows[which] as FakeWindow
      if (action === 'show') {
        const before = sent
        const clears = win.state === 'focus' && (model.diamond || model.failed)
        win.open = index
        win.viewer.open(real)
        expect(sent - before, 'opening updates the rail only to clear a mark').toBe(clears ? 1 : 0)
      } else if (action === 'render-process-gone' || action === 'did-navigate') {
        win.open = null
        win.webContents.emit(action)
      } else if (['focus', 'blur', 'hide', 'minimize', 'closed'].includes(action)) {
        win.state = action
        win.emit(action)
        if (action === 'closed') windows[which] = new FakeWindow()
      } else if (action === 'restart' || action === 'crash') {
        attention.close()
        await bench[action]()
        for (const each of expected)
          Object.assign(each, { failed: each.failed || each.task !== 'none', task: 'none' })
        connect()
      } else if (action === 'fresh') {
        await freshStart(real)
        Object.assign(model, { task: 'none', diamond: false, failed: false })
      } else if (action === 'send' && model.task === 'none') {
        real.tasks.send('More')
        Object.assign(model, { task: 'running', diamond: false })
        expect(real.row.mark, 'a row runs from the moment that its prompt is accepted').toBe(model.mark)
      } else if (action === 'cancel') {
        real.tasks.stop()
        model.task = 'none'
      } else if (action === 'ask' && model.task === 'running') {
        turns.get(real.id)?.(calling('ask-user', { question: `Which, after ${sent}?` }))
        model.task = 'asking'
      } else if (action === 'complete' && model.task === 'asking') {
        real.asks.answer(real.log.state.ask?.id ?? '', { kind: 'reply', text: 'That.' })
        model.task = 'running'
      } else if ((action === 'complete' || action === 'fail') && model.task === 'running') {
        turns.get(real.id)?.(action === 'fail' ? { error: new Error('It broke.') } : {})
        Object.assign(model, { task: 'none' }, action === 'fail' ? { failed: true } : { diamond: true })
      }
    }

    /** A conversation's first turn begins only once its instructions have been read from the disk. */
    async function atRest() {
      await setImmediate()
      const inTurn = (id: string, index: number) =>
        expected[index]?.task !== 'running' || bench.fleet.get(id).log.state.openCall
      await until(bench.fleet, () => ids.every(inTurn))
    }

    connect()
    try {
      await atRest()
      for (const next of steps) {
        await apply(next)
        await atRest()
        for (const { open, state } of windows) {
          if (open !== null && state === 'focus')
            Object.assign(expected[open] as Expected, { diamond: false, failed: false })
        }
        const marks = expected.map(({ mark }) => mark)
        const wanting = ids.filter((_id, index) =>
          ['failed', 'needs-you', 'unseen'].includes(marks[index] as Mark),
        )
        expect([...rail.values()].map(({ mark }) => mark)).toEqual(marks)
        expect([...rail.values()]).toEqual(bench.fleet.rows())
        expect(attention.summary.mark).toBe(MARKS.find((mark) => marks.includes(mark)))
        expect(attention.summary.rows.map(({ id }) => id).sort()).toEqual(wanting.sort())
        expect(attention.summary.badge).toBe(wanting.length)
      }
    } finally {
      attention.close()
      await bench.dispose()
    }
  })
  await fc.assert(property, { seed: 20_261_225, numRuns: 150 })
}, 120_000)

test('a task that ends while shown never puts a mark on the rail, even for a moment', async () => {
  const { fleet, start } = scriptedFleet([{ text: 'Done.' }, { error: new Error('It broke.') }])
  const marks = new Set<Mark>()
  fleet.subscribe((push) => push.type === 'row' && marks.add(push.row.mark))
  const shown = start('Go')
  shown.show()
  shown.tasks.send('Again')
  await settled(fleet, shown)
  expect([...marks]).toEqual(['running', 'idle'])
})

test('a row says what its session is doing, and runs while a job does', async () => {
  const replies = [
    calling('read', { path: 'a.txt' }),
    calling('shell', { command: 'sleep 999', background: true }),
    { text: 'Done.' },
  ]
  const { fleet, start } = scriptedFleet(replies, { 'a.txt': 'a' })
  const details = new Set<string | null>()
  fleet.subscribe((push) => push.type === 'row' && details.add(push.row.detail))
  const working = start('Go')
  working.show()
  await settled(fleet, working)
  expect([...details]).toEqual(['working', 'reading a.txt', 'running sleep 999', '1 job running'])
  expect(working.row).toMatchObject({ mark: 'running', busy: true })
  await working.toolbox.stopJob(1)
  await until(fleet, () => working.row.mark === 'idle')
})

test('streaming 10,000 tokens sends the rail one update, when the writing begins', async () => {
  const { fleet, engine, start } = scriptedFleet([{ hold: NEVER }])
  const streaming = Promise.withResolvers<Parameters<typeof engine.turn>[1]>()
  const turn = engine.turn.bind(engine)
  engine.turn = (request, emit, signal) => {
    streaming.resolve(emit)
    return turn(request, emit, signal)
  }
  start('Go')
  const emit = await streaming.promise
  const pushes = new Map<string, number>()
  fleet.subscribe(({ type }) => pushes.set(type, (pushes.get(type) ?? 0) + 1))
  for (let tokens = 1; tokens <= 10_000; tokens++) {
    emit({ type: 'text', text: `${tokens} ` })
    emit({ type: 'progress', progress: { phase: 'generating', tokens, tokensPerSecond: tokens, tool: null } })
  }
  expect(Object.fromEntries(pushes)).toEqual({ event: 10_000, progress: 10_000, row: 1 })
})
