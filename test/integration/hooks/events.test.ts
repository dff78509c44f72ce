import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { hookEntries } from '../../../main/fleet/hooks/entries.ts'
import { lastResult } from '../../../main/fleet/task-result.ts'
import { HOOK_EVENTS } from '../../../shared/hooks.ts'
import { applyToTranscript, type TranscriptItem } from '../../../shared/transcript.ts'
import { eventsOf, settled, until } from '../../support/follow.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { mcpBench } from '../mcp/bench.ts'
import { deedsOf, hookedFleet, on, resultsOf, says } from './bench.ts'

const WRITE = calling('write', { path: 'a.txt', content: 'x' })
const DONE = { text: 'Done.' }

/** The seconds of a generation pass when the test says so. */
function byHand(): () => void {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  return () => void vi.advanceTimersByTime(1000)
}

const waitFor = (holds: () => unknown) => vi.waitUntil(holds, { interval: 10, timeout: 10_000 })

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

test('all nine events reach their hooks in order, as JSON, and session_start only once', async () => {
  const second = byHand()
  const release = Promise.withResolvers<void>()
  const hooks = HOOK_EVENTS.map((event) => on(event, 'cat >> ../heard'))
  const loose = {
    ...calling('Write', { path: 'a.txt', content: 'x' }),
    text: 'Writing.',
    hold: release.promise,
  }
  const bench = hookedFleet(hooks, [loose, DONE, DONE])
  const heard = () =>
    (bench.get('../heard') ?? '')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  const session = bench.start('Go', 'ask')
  await waitFor(() => bench.engine.requests.length === 1)
  second()
  await waitFor(() => heard().length >= 4)
  vi.useRealTimers()
  release.resolve()
  await until(bench.fleet, () => session.log.state.ask)
  session.asks.answer(session.log.state.ask?.id ?? '', { kind: 'allow' })
  await settled(bench.fleet, session)
  expect(heard()).toMatchObject([
    { event: 'session_start', session: session.id, project: bench.project, mode: 'ask' },
    { event: 'before_task', prompt: 'Go' },
    { event: 'before_turn', turn: 1 },
    { event: 'generation_progress', text: 'Writing.' },
    { event: 'after_turn', finish: 'stop' },
    { event: 'before_tool_call', tool: 'write', arguments: { path: 'a.txt' } },
    { event: 'ask', ask: { kind: 'approval', path: 'a.txt' } },
    { event: 'after_tool_call', tool: 'write', result: { status: 'ok' } },
    { event: 'before_turn', turn: 2 },
    { event: 'after_turn', text: 'Done.' },
    { event: 'after_task', outcome: 'completed', text: 'Done.' },
  ])
  bench.settings.hooks = hooks.slice(0, 2)
  session.tasks.send('Again')
  await settled(bench.fleet, session)
  expect(heard().slice(11)).toMatchObject([{ event: 'before_task', prompt: 'Again' }])
  expect(readdirSync(join(bench.dataDir, 'hook-runs'))).toEqual([])
})

test('hooks run by priority, only for their tools, and the first deny ends the call', async () => {
  const hook = (id: string, priority: number, command: string, tool = ['write']) =>
    on('before_tool_call', command, { id, priority, tool })
  const bench = hookedFleet(
    [
      hook('last', -1, says('notify')),
      hook('no', 0, says('deny', 'Not that file.')),
      hook('first', 5, says('notify')),
      hook('other', 9, says('stop'), ['shell']),
    ],
    [WRITE, DONE],
  )
  const { session } = await bench.run()
  expect(deedsOf(session)).toEqual(['first notify', 'no deny'])
  expect(resultsOf(session)).toEqual(['denied: Denied. The hook "no" says: Not that file.'])
  expect(bench.get('a.txt')).toBeNull()
})

test("hooks hear of an MCP server's tools too", async () => {
  const bench = mcpBench()
  const tool = ['mcp__test__*']
  bench.settings.hooks = [
    on('before_tool_call', `grep -q '"id":666' && ${says('deny')}; true`, { tool }),
    on('after_tool_call', says('notify'), { tool }),
  ]
  const session = bench.begin('unrestricted', ...[666, 1].map((id) => calling('mirror', { id })))
  expect(await bench.results(session)).toMatchObject([{ status: 'denied' }, { status: 'ok' }])
  expect(deedsOf(session)).toEqual(['before_tool_call deny', 'after_tool_call notify'])
})

test('a steer reaches the model, and after an answer gives it another turn', async () => {
  const bench = hookedFleet(
    [on('after_turn', `if grep -q First; then ${says('steer', 'Add tests.')}; fi`)],
    [{ text: 'First.' }, DONE],
  )
  const { session } = await bench.run()
  expect(bench.engine.requests[1]?.messages.at(-1)).toMatchObject({ source: 'note', text: 'Add tests.' })
  expect(lastResult(session.log.events())?.text).toBe('Done.')
})

test('a stop records the hook and its reason, marks the rail, and after_task still hears of it', async () => {
  const bench = hookedFleet(
    [
      on('before_tool_call', says('stop', 'Not on Fridays.'), { id: 'friday' }),
      on('after_task', 'cat > end'),
    ],
    [WRITE],
  )
  const { session, outcome } = await bench.run()
  const reason = 'Stopped by the hook "friday": Not on Fridays.'
  expect(outcome).toEqual({ outcome: 'stopped', stoppedBy: 'hook', hook: 'friday', reason })
  expect(session.row).toMatchObject({ mark: 'failed', detail: reason })
  expect(bench.get('a.txt')).toBeNull()
  expect(JSON.parse(bench.get('end') ?? '')).toMatchObject({ outcome: 'stopped', stopped_by: 'hook' })
})

test('a hook asks before a call even in unrestricted mode, and a refusal to go on stops the task', async () => {
  const bench = hookedFleet(
    [on('before_tool_call', says('ask', 'Sure?')), on('after_tool_call', says('ask'))],
    [WRITE],
  )
  const session = bench.start('Go')
  await until(bench.fleet, () => session.log.state.ask)
  expect(session.log.state.ask).toMatchObject({ why: expect.stringContaining('Sure?'), diff: { added: 1 } })
  expect(session.log.state.ask).not.toHaveProperty('grant')
  session.asks.answer(session.log.state.ask?.id ?? '', { kind: 'allow' })
  await until(bench.fleet, () => eventsOf(session, 'ask-opened').length === 2)
  session.asks.answer(session.log.state.ask?.id ?? '', { kind: 'refuse' })
  expect(await settled(bench.fleet, session)).toMatchObject({ outcome: 'stopped', hook: 'after_tool_call' })
  expect(bench.get('a.txt')).toBe('x')
})

test('a hook loosens nothing: a rule still denies, and ask mode still asks', async () => {
  const bench = hookedFleet(
    [on('before_tool_call', says('allow')), on('ask', says('deny', 'Nobody is here.'))],
    [calling('shell', { command: 'ls' }), WRITE, DONE],
  )
  bench.settings.rules = [{ id: 'no-ls', command: '^ls', verdict: 'deny' }]
  const { session } = await bench.run('ask')
  expect(resultsOf(session)).toEqual([
    expect.stringContaining('"no-ls"'),
    'denied: Denied. The hook "ask" says: Nobody is here.',
  ])
  expect(bench.get('a.txt')).toBeNull()
})

test.for([
  ['echo oops >&2; exit 3', 'exited with 3: oops'],
  ['sleep 60', 'took longer than 0.1 s'],
  ['echo fine', 'not JSON'],
  ['yes', 'more than 100,000 characters'],
] as const)('a required hook that runs `%s` denies, every time', async ([command, cause]) => {
  const timeout_secs = command === 'sleep 60' ? 0.1 : 20
  const bench = hookedFleet(
    [on('before_tool_call', command, { required: true, timeout_secs })],
    [WRITE, WRITE, DONE],
  )
  const { session } = await bench.run()
  expect(resultsOf(session)).toEqual(Array(2).fill(expect.stringMatching(`^denied: .*${cause}`)))
  expect(bench.get('a.txt')).toBeNull()
})

test('a required hook that fails after a call withholds the result, also from a first look', async () => {
  const bench = hookedFleet(
    [on('after_tool_call', 'false', { required: true, tool: ['read'] })],
    [calling('read', { path: 'Go' }), DONE, DONE],
    { Go: 'hunter2' },
  )
  bench.engine.untrained = true
  const { session } = await bench.run()
  expect(resultsOf(session)).toEqual([expect.stringContaining('withheld')])
  expect(deedsOf(session)).toHaveLength(2)
  expect(JSON.stringify(bench.engine.requests)).not.toContain('hunter2')
})

test('any other hook that fails is skipped and logged, and its page says why', async () => {
  const bench = hookedFleet([on('before_tool_call', 'no-such-program')], [WRITE, DONE])
  const { session } = await bench.run()
  expect(bench.get('a.txt')).toBe('x')
  expect(deedsOf(session)).toEqual(['before_tool_call failed'])
  expect(hookEntries(bench.dataDir, null, bench.settings.hooks, [session])).toMatchObject([
    { state: 'failed', note: expect.stringContaining('no-such-program'), runs: [{ session: 'Go' }] },
  ])
})

test.for([
  [DONE, { outcome: 'completed' }],
  [
    { text: 'Still rude', hold: NEVER },
    { outcome: 'stopped', stoppedBy: 'hook', hook: 'polite' },
  ],
] as const)(
  'a generation that a hook cuts is retried once with a nudge, then stopped (%#)',
  async ([retry, expected]) => {
    const second = byHand()
    const answer = `echo '[{"action":"notify","message":"Hm."},{"action":"cut","message":"Be polite."}]'`
    const bench = hookedFleet(
      [on('generation_progress', answer, { id: 'polite' })],
      [{ text: 'So rude', hold: NEVER }, retry],
    )
    const session = bench.start('Go')
    await waitFor(() => {
      second()
      return session.log.state.task?.outcome
    })
    expect(session.log.state.task?.outcome).toMatchObject(expected)
    expect(bench.engine.requests.map(({ messages }) => messages.at(-1)?.text)).toEqual([
      'Go',
      expect.stringContaining('Be polite.'),
    ])
    const items = session.log.events().reduce<readonly TranscriptItem[]>(applyToTranscript, [])
    expect(items.slice(0, 4)).toMatchObject([
      { kind: 'prompt' },
      { action: 'notify' },
      { text: 'So rude', streaming: false },
      { action: 'cut' },
    ])
  },
)

test('a slow progress hook never piles up or holds the reply, and ends with it', async () => {
  const second = byHand()
  const release = Promise.withResolvers<void>()
  const bench = hookedFleet(
    [on('generation_progress', 'echo $$ >> pids; sleep 60', { timeout_secs: 60 })],
    [{ ...DONE, hold: release.promise }],
  )
  const session = bench.start('Go')
  await waitFor(() => bench.engine.requests.length === 1)
  for (let count = 0; count < 5; count++) second()
  await waitFor(() => bench.get('pids'))
  release.resolve()
  expect(await settled(bench.fleet, session)).toEqual({ outcome: 'completed' })
  expect(bench.get('pids')?.trim().split('\n').map(Number).map(isAlive)).toEqual([false])
  expect(deedsOf(session)).toEqual([])
})

test("a progress hook's failures are logged once a minute", async () => {
  const second = byHand()
  const bench = hookedFleet([on('generation_progress', 'echo >> runs; false')], [{ ...DONE, hold: NEVER }])
  let now = 0
  bench.clocks.monotonic = () => now
  const session = bench.start('Go')
  const runs = (count: number) =>
    waitFor(() => {
      second()
      return (bench.get('runs')?.length ?? 0) >= count
    })
  await runs(3)
  expect(deedsOf(session)).toHaveLength(1)
  now = 60_000
  await runs(6)
  expect(deedsOf(session)).toHaveLength(2)
})

test.for(['Stop', 'the deadline', 'quitting'])("%s ends a hook's processes", async (cause) => {
  const bench = hookedFleet([on('before_task', 'echo $$ > pid; sleep 60', { timeout_secs: 60 })])
  const session = bench.start('Go')
  const pid = Number(await waitFor(() => bench.get('pid')))
  if (cause === 'Stop') session.tasks.stop()
  else if (cause === 'quitting') await bench.fleet.close()
  else session.limits.set({ deadline_secs: 1 })
  expect((await settled(bench.fleet, session)).outcome).not.toBe('completed')
  expect(isAlive(pid)).toBe(false)
})
