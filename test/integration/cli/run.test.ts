import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { jsonLines } from '../../support/cli.ts'
import { alive, withGroups } from '../../support/processes.ts'
import { call, gate, SCRIPTED_MODEL } from '../../support/scripted-endpoint.ts'
import { expectOneLine, OWNERS, openBench, PATIENT, shown } from './bench.ts'

const WRITE = call('write', { path: 'заметка.txt', content: 'hi\n' })
const usage = { input: 100, cached: 60, output: 10 }

describe.each(OWNERS)('a task run %s', (owner) => {
  test('puts the answer alone on standard output, and takes its prompt from standard input', async () => {
    const bench = await openBench(owner)
    const model = bench.endpoint.script(
      'Привет',
      { ...WRITE, thought: 'Hm.', text: 'Writing.' },
      { text: 'Готово.' },
    )
    const { exitCode, stdout, stderr } = await bench.cli(['run', '-'], { input: 'Привет\nагент\n' })
    expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: 'Готово.' })
    expect(stderr).toMatch(/^Session \w+ on scripted-model\nWriting.\n▸ write заметка.txt \(.+\)$/)
    expect(model.requests[0]?.messages.at(-1)?.content).toBe('Привет\nагент')
    expect(bench.file('заметка.txt')).toBe('hi\n')
  })

  test("prints JSON events, then a result whose usage takes in the children's", async () => {
    const bench = await openBench(owner)
    const held = gate()
    bench.endpoint.script(
      'Lead',
      { ...call('delegate', { task: 'Help' }), usage },
      { text: 'Waiting.', usage },
      { text: 'Done.', usage },
    )
    bench.endpoint.script('Help', { text: 'Helped.', gate: held, usage: { input: 7, cached: 2, output: 1 } })
    const running = bench.cli(['run', '--json', 'Lead'])
    for await (const line of running.iterable()) if (line.includes('Waiting.')) held.release()
    const { exitCode, stdout, stderr } = await running
    const lines = jsonLines(stdout)
    const { session } = lines[0]
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' })
    expect(lines.slice(0, 4).map(({ type }) => type)).toEqual([
      'session-created',
      'titled',
      'prompt-queued',
      'task-started',
    ])
    expect(lines.every((line) => line.session === session)).toBe(true)
    const row = { model: SCRIPTED_MODEL, reasoning: 0 }
    expect(lines.at(-1)).toStrictEqual({
      type: 'result',
      session,
      outcome: 'completed',
      stopped_by: null,
      error: null,
      check: null,
      text: 'Done.',
      usage: { input: 307, cached: 182, output: 31 },
      usage_by_source: [
        { ...row, source: 'task', turns: 3, input: 300, cached: 180, cache_write: 120, output: 30 },
        { ...row, source: 'child', turns: 1, input: 7, cached: 2, cache_write: 5, output: 1 },
      ],
    })
  })

  test('exits with 1 when it fails and 3 when it is stopped, and --session goes on from there', async () => {
    const bench = await openBench(owner)
    const model = bench.endpoint.script(
      'Try',
      { error: { status: 500, message: 'out of memory' } },
      { ...WRITE, usage },
      { text: 'At last.', usage },
    )
    const failed = await bench.cli(['run', '--json', '--mode', 'plan', 'Try'])
    const { session, ...result } = jsonLines(failed.stdout).at(-1)
    expect(failed.exitCode).toBe(1)
    expect(result).toMatchObject({ outcome: 'failed', error: expect.stringContaining('out of memory') })

    const stopped = await bench.cli(['run', '--json', '--session', session, '--max-turns', '1', 'Again'])
    expect(stopped.exitCode).toBe(3)
    expect(jsonLines(stopped.stdout).at(-1)).toMatchObject({
      session,
      outcome: 'stopped',
      stopped_by: 'max_turns',
    })
    expect(bench.file('заметка.txt'), 'the session is still in plan mode').toBeNull()

    const completed = await bench.cli(['run', '--json', '--session', session, '--mode', 'ask', 'More'])
    expect(jsonLines(completed.stdout).at(-1)).toMatchObject({ session, text: 'At last.', usage })
    expect(JSON.stringify(model.requests.at(-1))).toMatch(/Try.*Again.*More/)
    expect(await bench.sessions()).toMatchObject([{ id: session, mode: 'ask', outcome: 'completed' }])
    await expectOneLine(bench.cli(['run', '--session', session, '--cwd', '..', 'x']), 2, '--cwd cannot be')
    await expectOneLine(
      bench.cli(['run', '--session', session, '--kind', 'chat', 'x']),
      2,
      '--kind cannot be',
    )
  })

  test('is refused in one line for a session, folder or kind that does not exist', async () => {
    const bench = await openBench(owner)
    await expectOneLine(
      bench.cli(['run', '--json', '--session', 'nope', 'x']),
      2,
      'There is no session nope.',
    )
    await expectOneLine(bench.cli(['run', '--cwd', 'nowhere', 'x']), 2, join(bench.project, 'nowhere'))
    await expectOneLine(bench.cli(['run', '--kind', 'poet', 'x']), 2, 'The kinds are work, explore, chat.')
    expect(await bench.sessions()).toEqual([])
  })

  test("takes a kind of the user's own, and sends its key without storing it", async () => {
    const bench = await openBench(owner, {
      kinds: { reader: { tools: ['read'], instructions: 'Only look.' } },
    })
    const model = bench.endpoint.script('Look', { text: 'Seen.' })
    const { stdout } = await bench.cli(['run', '--json', '--kind', 'reader', 'Look'], {
      env: { FLOTILLA_API_KEY: 'sk-very-secret' },
    })
    expect(model.requests).toMatchObject([
      { authorization: 'Bearer sk-very-secret', tools: [{ function: { name: 'read' } }] },
    ])
    expect(model.requests[0]?.messages[0]?.content).toContain('Only look.')
    const files = readdirSync(bench.dataDir, { recursive: true, withFileTypes: true })
    // Closing the lock file would give up this process's hold on it.
    const stored = files
      .filter((file) => file.isFile() && file.name !== 'owner.lock')
      .map((file) => readFileSync(join(file.parentPath, file.name)))
    expect([stdout, ...stored].some((content) => content.includes('sk-very-secret'))).toBe(false)
  })

  test("with no terminal has its asks refused, and its children's too", async () => {
    const bench = await openBench(owner)
    const parent = bench.endpoint.script(
      'Lead',
      WRITE,
      call('delegate', { task: 'Help' }),
      { text: 'Done.' },
      { text: 'Done.' },
    )
    const child = bench.endpoint.script('Help', call('shell', { command: 'touch ran' }), { text: 'Refused.' })
    const { exitCode } = await bench.cli(['run', '--mode', 'ask', 'Lead'], { input: 'y\ny\n' })
    expect(exitCode).toBe(0)
    expect(parent.requests[1]?.messages.at(-1)?.content).toContain('nobody to ask')
    expect(child.lastHeard()).toContain('nobody to ask')
    expect(readdirSync(bench.project)).toEqual([])
  })

  test("at a terminal puts its asks and its grandchildren's to the user", async () => {
    const bench = await openBench(owner)
    const waits = [{ text: 'Done.' }, { text: 'Done.' }]
    const question = call('ask-user', { question: 'Which colour?', options: ['red', 'blue'] })
    const model = bench.endpoint.script(
      'Lead',
      WRITE,
      call('shell', { command: 'touch first' }),
      question,
      call('delegate', { task: 'Middle' }),
      ...waits,
    )
    bench.endpoint.script('Middle', call('delegate', { task: 'Bottom' }), ...waits)
    bench.endpoint.script('Bottom', call('shell', { command: 'touch deep' }), { text: 'Touched.' })
    const terminal = bench.terminal(['run', '--mode', 'ask', 'Lead'])
    for (const [asked, typed] of [
      ['+hi\n', 'y'],
      ['touch first\nAllow?', 'too early'],
      ['2. blue\n> ', '2'],
      ['The child "Bottom" wants to run touch deep', 'yes'],
    ] as const) {
      await shown(terminal, asked)
      terminal.type(`${typed}\n`)
    }
    expect(await terminal.exitCode).toBe(0)
    expect(readdirSync(bench.project).sort()).toEqual(['deep', 'заметка.txt'])
    const heard = model.requests.map(({ messages }) => messages.at(-1)?.content)
    expect(heard.slice(2, 4)).toEqual([expect.stringContaining('too early'), expect.stringContaining('blue')])
    expect(terminal.screen()).not.toContain('Answered in the app')
  })

  test('at a terminal takes an approval for the session or the project', async () => {
    const bench = await openBench(owner)
    const touch = call('shell', { command: 'echo x >> count' })
    const other = call('write', { path: 'other', content: 'x' })
    bench.endpoint.script('First', touch, touch, WRITE, { text: 'Done.' })
    bench.endpoint.script('Second', touch, other, { text: 'Done.' })
    const terminal = bench.terminal(['run', '--mode', 'ask', 'First'])
    await shown(terminal, 'for this session: exactly this command')
    terminal.type('s\n')
    await shown(terminal, 'for this session: changing files in the project')
    terminal.type('p\n')
    expect(await terminal.exitCode).toBe(0)
    await bench.cli(['run', '--mode', 'ask', 'Second'])
    expect([bench.file('count'), bench.file('other')]).toEqual(['x\nx\n', 'x'])
  })

  test('is cancelled by Ctrl+C at an open ask, and Ctrl+D refuses', async () => {
    const bench = await openBench(owner)
    const model = bench.endpoint.script('Write', WRITE, WRITE, call('shell', { command: 'touch ran' }), {
      text: 'Gave up.',
    })
    const cancelled = bench.terminal(['run', '--mode', 'ask', 'Write'])
    await shown(cancelled, 'Allow?')
    cancelled.type('\x03')
    expect(await cancelled.exitCode).toBe(130)
    const closed = bench.terminal(['run', '--mode', 'ask', 'Write'])
    await shown(closed, 'Allow?')
    closed.type('\x04')
    expect(await closed.exitCode).toBe(0)
    expect(model.lastHeard()).toContain('nobody to ask')
    expect(readdirSync(bench.project)).toEqual([])
  })

  test('is cancelled by SIGINT, with a result line and no process left', async () => {
    const bench = await openBench(owner)
    bench.endpoint.script('Wait', call('shell', { command: 'sleep 999 & echo $! > pid; wait' }))
    const running = bench.cli(['run', '--json', '--mode', 'unrestricted', 'Wait'])
    await expect.poll(() => bench.file('pid'), PATIENT).toMatch(/\d\n/)
    const processes = withGroups([Number(bench.file('pid'))])
    running.kill('SIGINT')
    const { exitCode, stdout } = await running
    expect(exitCode).toBe(130)
    expect(jsonLines(stdout).at(-1)).toMatchObject({ type: 'result', outcome: 'cancelled' })
    await expect.poll(() => alive(processes), PATIENT).toEqual([])
  })
})
