import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { getLlama } from 'node-llama-cpp'
import { expect, onTestFinished, test, vi } from 'vitest'
import { callGrammar } from '../../../main/engine/profiles/generic-grammar.ts'
import { spacedJson } from '../../../main/engine/profiles/json-call.ts'
import { PROJECT_FILES } from '../../../main/extensions/mcp/files.ts'
import { offerOf } from '../../../main/extensions/mcp/offer.ts'
import { shownSchema } from '../../../main/extensions/mcp/schema.ts'
import { recordTrust, trustOf } from '../../../main/extensions/trust.ts'
import { editPrompt } from '../../../main/fleet/branching.ts'
import type { JsonObject } from '../../../shared/messages.ts'
import { eventsOf, settled, until } from '../../support/follow.ts'
import { AWKWARD_ARGUMENTS, AWKWARD_SCHEMA, scriptedServer, writeServers } from '../../support/mcp.ts'
import { alive } from '../../support/processes.ts'
import { call } from '../../support/scripted-endpoint.ts'
import { calling } from '../../support/scripted-engine.ts'
import { openBench } from '../cli/bench.ts'
import { mcpBench, SOON } from './bench.ts'

const mirror = (id: number) => calling('mcp__test__mirror', { id })
const statuses = (results: { status: string }[]): string[] => results.map(({ status }) => status)

test(
  'with 41 tools and a long AGENTS.md the prompt stays small, and a tool is loaded, called and guarded by its own name',
  SOON,
  async () => {
    const bench = mcpBench(41)
    bench.engine.window = 16_384
    bench.engine.counting = true
    writeFileSync(join(bench.project, 'AGENTS.md'), 'Keep every function short and named well.\n'.repeat(850))
    bench.settings.rules = [{ id: 'no', tool: ['mcp__test__list*'], verdict: 'deny' }]
    const session = bench.begin(
      'unrestricted',
      calling('mcp-schema', { tool: 'mirror' }),
      calling('mcp-call', { tool: 'test.mirror', arguments: AWKWARD_ARGUMENTS }),
      calling('mcp-call', { tool: 'mirror', arguments: {} }),
      calling('mcp-call', { tool: 'list_things_3', arguments: { id: 1 } }),
      calling('mirror', { id: 1 }),
    )
    const results = await bench.results(session)
    expect(statuses(results)).toEqual(['ok', 'ok', 'invalid', 'denied', 'ok'])
    expect(results[0]?.text).toContain('"anyOf"')
    expect(JSON.parse(results[1]?.text ?? '')).toEqual(AWKWARD_ARGUMENTS)
    expect(bench.offered()).toEqual(['mcp-schema', 'mcp-call'])
    const [frame, ...others] = new Set(bench.engine.requests.map(({ frame }) => frame))
    expect(others).toEqual([])
    expect(eventsOf(session, 'context-measured')[0]?.tokens).toBeLessThan(5000)
    expect(frame?.mcp?.named).toBe(41)
    expect(frame?.mcp?.tokens).toBeLessThan(500)
    expect(bench.fleet.mcp.views(null)[0]?.tokens).toBeGreaterThan(8000)

    bench.engine.reply = () => ({ text: 'Again.' })
    await editPrompt(session, null, null)
    await settled(bench.fleet, session)
    expect(bench.engine.requests.at(-1)?.frame.tools).toEqual(frame?.tools)

    const warm = vi.fn()
    Object.assign(bench.engine, { warm })
    await bench.fleet.typingIn(null)
    expect(warm.mock.lastCall?.[1].frame.tools).toEqual(frame?.tools)
  },
)

test(
  "the generic profile's grammar takes an awkward call, direct or loaded late, and no wrong one",
  SOON,
  async () => {
    const spec = { name: 'mcp__test__mirror', description: '', parameters: shownSchema(AWKWARD_SCHEMA) }
    const llama = await getLlama({ gpu: false, build: 'never' })
    onTestFinished(() => llama.dispose())
    const grammar = await llama.createGrammar({ grammar: callGrammar([spec, ...offerOf([spec], 100).specs]) })
    const takes = (name: string, args: JsonObject): boolean =>
      Reflect.get(grammar, '_testText').call(
        grammar,
        `<tool_call>${spacedJson([{ name, arguments: args }])}</tool_call>`,
      )
    expect(takes(spec.name, AWKWARD_ARGUMENTS)).toBe(true)
    expect(takes('mcp-call', { tool: 'mirror', arguments: AWKWARD_ARGUMENTS })).toBe(true)
    expect([takes(spec.name, { id: true }), takes(spec.name, { id: 1, owner: { age: 3 } })]).toEqual([
      false,
      false,
    ])
  },
)

test(
  'a tool that claims only to read still asks, and modes, approvals, rules and switches hold for it',
  SOON,
  async () => {
    const bench = mcpBench()
    const session = bench.begin('auto', mirror(1), mirror(2))
    await until(bench.fleet, () => session.log.state.ask)
    expect(session.log.state.ask).toMatchObject({ tool: 'mcp__test__mirror', input: '{\n  "id": 1\n}' })
    expect(bench.server.lines()).toHaveLength(1)
    session.asks.answer(session.log.state.ask?.id ?? '', { kind: 'allow', scope: 'session' })
    await bench.results(session)
    session.setTool('mcp__test__mirror', false)
    expect(statuses(await bench.results(bench.begin(session, mirror(3))))).toEqual(['ok', 'ok', 'denied'])

    bench.settings.rules = [{ id: 'yes', tool: ['mcp__test__*'], verdict: 'allow' }]
    expect(statuses(await bench.results(bench.begin('ask', mirror(4))))).toEqual(['ok'])
    expect(statuses(await bench.results(bench.begin('plan', mirror(5))))).toEqual(['denied'])
    expect(bench.server.pids()).toHaveLength(1)
  },
)

test(
  'kinds and parents decide which tools a session has, and one that has none starts no server',
  SOON,
  async () => {
    const bench = mcpBench()
    bench.engine.reply = () => ({ text: 'Done.' })
    bench.settings.kinds = { narrow: { tools: ['delegate', 'mcp__test__*'], hide: ['mcp__test__die'] } }
    const start = (kind: string) =>
      bench.fleet.start({ project: bench.project, mode: 'auto', kind, text: 'Go' }).session
    await bench.results(start('explore'))
    expect([bench.offered(), bench.server.pids()]).toEqual([[], []])
    const parent = start('narrow')
    await bench.results(parent)
    parent.setTool('mcp__test__hang', false)
    await bench.results(parent.children.start({ task: 'Help' }))
    expect(bench.offered()).toEqual(['mcp__test__mirror', 'mcp__test__linger'])
  },
)

test(
  'a server that dies or hangs costs one result, and is started again, also after a restart',
  SOON,
  async () => {
    const bench = mcpBench(4, { env: { API_KEY: 'made-up-key' } })
    const first = bench.begin('unrestricted', calling('mcp__test__die', {}))
    expect((await bench.results(first))[0]?.text).toContain('exit code 3')
    expect(bench.fleet.mcp.views(null)).toMatchObject([
      { state: 'failed', stderr: 'It all went wrong with [secret]' },
    ])
    await bench.results(bench.begin(first, mirror(1)))
    await bench.restart()
    expect([bench.server.pids().length, alive(bench.server.pids())]).toEqual([2, []])

    writeServers(bench.dataDir, { test: { ...bench.server.entry, timeout: 1 } })
    const results = await bench.results(
      bench.begin(bench.fleet.get(first.id), calling('mcp__test__hang', {}), mirror(2)),
    )
    expect(statuses(results)).toEqual(['error', 'ok', 'error', 'ok'])
    expect(results[2]?.text).toContain('no answer in 1 s')
    await expect.poll(() => alive(bench.server.pids()), SOON).toHaveLength(1)
  },
)

test('Stop cancels a call and tells the server', SOON, async () => {
  const bench = mcpBench()
  const session = bench.begin('unrestricted', calling('mcp__test__hang', {}))
  await expect.poll(bench.server.lines, SOON).toContain('called hang')
  await session.tasks.halt()
  expect(statuses(await bench.results(session))).toEqual(['cancelled'])
  await expect.poll(bench.server.lines, SOON).toContain('cancelled')
})

test('a task goes on without the servers that cannot start, and says why', SOON, async () => {
  const bench = mcpBench()
  writeServers(bench.dataDir, {
    gone: { command: 'no-such-program' },
    silent: { command: 'sleep', args: ['999'] },
    odd: {},
  })
  const silent = bench.fleet.mcp.list(null)[1]?.server ?? expect.unreachable()
  void silent.start()
  silent.startedAt -= 15_000
  const session = bench.begin('auto')
  expect(await settled(bench.fleet, session)).toEqual({ outcome: 'completed' })
  expect(eventsOf(session, 'engine-notice').map(({ text }) => text)).toEqual([
    expect.stringMatching(/Line \d+: the server "odd" needs/),
    expect.stringMatching(/gone.*no-such-program.*not found/),
    expect.stringMatching(/silent.*still starting/),
  ])
})

test.for(PROJECT_FILES)(
  "a project's %s runs nothing before it is trusted, or after it has changed",
  SOON,
  async (file) => {
    const bench = mcpBench()
    const { dataDir, project } = bench
    const site = { project, folder: project }
    writeServers(dataDir, {})
    mkdirSync(dirname(join(project, file)), { recursive: true })
    writeServers(project, { test: bench.server.entry }, file)
    expect(statuses(await bench.results(bench.begin('unrestricted', mirror(1))))).toEqual(['invalid'])
    expect([bench.fleet.mcp.views(site)[0]?.state, bench.server.lines()]).toEqual(['untrusted', []])

    await recordTrust(dataDir, project, trustOf(dataDir, site), false)
    const session = bench.begin('unrestricted', mirror(1))
    await bench.results(session)
    appendFileSync(join(project, file), '\n')
    expect(statuses(await bench.results(bench.begin(session, mirror(2))))).toEqual(['ok', 'error'])
    await expect.poll(() => alive(bench.server.pids()), SOON).toEqual([])
  },
)

test.for(['ends', 'is killed'])(
  'no process of a server is left when the command line %s',
  SOON,
  async (end) => {
    const bench = await openBench()
    const server = scriptedServer(bench.root)
    writeServers(bench.dataDir, { test: server.entry })
    const last = end === 'ends' ? { text: 'Done.' } : call('mcp__test__hang', {})
    bench.endpoint.script('Go', call('mcp__test__linger', {}), last)
    const running = bench.cli(['run', '--mode', 'unrestricted', 'Go'])
    if (end === 'ends') expect((await running).stdout).toBe('Done.')
    else await expect.poll(server.lines, SOON).toContain('called hang')
    running.kill('SIGKILL')
    expect(server.pids()).toHaveLength(2)
    await expect.poll(() => alive(server.pids()), SOON).toEqual([])
  },
)

test("a task that is handed to the app calls the app's server, which stays for the next", SOON, async () => {
  const bench = await openBench('handed to the app')
  const server = scriptedServer(bench.root)
  writeServers(bench.dataDir, { test: server.entry })
  const model = bench.endpoint.script('Go', call('mcp__test__mirror', { id: 41 }), { text: 'Done.' })
  expect((await bench.cli(['run', '--mode', 'unrestricted', 'Go'])).stdout).toBe('Done.')
  expect(model.lastHeard()).toContain('41')
  expect(alive(server.pids())).toHaveLength(1)
})
