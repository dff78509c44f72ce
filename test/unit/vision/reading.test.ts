import { copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished, test, vi } from 'vitest'
import { findServer } from '../../../main/images/vision/find-server.ts'
import { VisionServer } from '../../../main/images/vision/server.ts'
import type { ImageAttachment } from '../../../shared/attachments.ts'
import { eventsOf, messagesOf, settled, until } from '../../support/follow.ts'
import { pngOf, redCircle } from '../../support/pictures.ts'
import { alive, withGroups } from '../../support/processes.ts'
import { calling, ScriptedEngine } from '../../support/scripted-engine.ts'
import { noticesOf, readingsOf, visionBench } from './bench.ts'

const DONE = { text: 'Done.' }
const READ = calling('read', { path: 'dot.png' })
const PATIENCE = { timeout: 20_000 }

test('an image is read once for each question, and its readings go with the last session that holds it', async () => {
  const ask = (image: string) => calling('look', { image, question: 'Which colour?' })
  const engine = new ScriptedEngine([READ, ask('attachment:dot.png'), DONE, READ, ask('dot.png'), DONE])
  const bench = visionBench(engine)
  const sessions = []
  for (const prompt of ['First', 'Second']) {
    const session = bench.start(prompt, 'auto', true)
    sessions.push(session)
    await settled(bench.fleet, session)
    expect(readingsOf(session)).toEqual([
      '[The image attachment:dot.png, 48 × 48 pixels]\nWhat it shows: Seen, for: Describe this image briefly.\nOCR found no text in it.',
      expect.stringContaining('Answer: Seen, for: Which colour?'),
    ])
  }
  expect(bench.questions()).toEqual(['Describe this image briefly.', 'Which colour?'])
  const [, second, third] = engine.requests
  expect(second?.messages.at(-1)?.text).toContain('What it shows')
  expect(third?.messages.slice(0, second?.messages.length)).toEqual(second?.messages)

  const [run, ...later] = bench.runs()
  expect([later, run?.key?.length]).toEqual([[], 64])
  expect(run?.args?.join(' ')).toContain('--host 127.0.0.1')
  expect(run?.args?.join(' ')).not.toContain(run?.key)

  const kept = () => readdirSync(join(bench.dataDir, 'readings'), { recursive: true })
  expect(kept()).toHaveLength(4)
  await bench.fleet.delete(sessions[0]?.id ?? '')
  expect(kept()).toHaveLength(3)
  await bench.fleet.delete(sessions[1]?.id ?? '')
  expect(kept()).toEqual([])
})

test('a server that cannot load or that dies leaves the OCR and a notice, and the next image starts another', async () => {
  const engine = new ScriptedEngine([READ, DONE, READ, DONE, READ, DONE])
  const bench = visionBench(engine)
  for (const [behaviour, cause] of [
    ['broken', 'exit status 1: error loading model: bad magic'],
    ['dies', 'signal SIGKILL'],
  ] as const) {
    writeFileSync(bench.model, behaviour)
    const session = bench.start(behaviour)
    expect(await settled(bench.fleet, session)).toEqual({ outcome: 'completed' })
    expect(readingsOf(session)[0]).toContain('No vision model has described it.\nOCR found no text')
    expect(noticesOf(session)).toEqual([expect.stringContaining(`The vision server stopped (${cause}).`)])
  }
  writeFileSync(bench.model, 'answers')
  const session = bench.start('Again')
  await settled(bench.fleet, session)
  expect(readingsOf(session)[0]).toContain('What it shows')
})

test('Stop ends a reading and its server, and the next task reads the image', async () => {
  const bench = visionBench(new ScriptedEngine([READ, DONE]), 'hangs')
  const session = bench.start('Look')
  await until(bench.fleet, () => session.progress?.phase === 'image' && session.progress.step === 'looking')
  expect(session.row.detail).toBe('reading an image')
  session.tasks.stop()
  expect(await settled(bench.fleet, session)).toEqual({ outcome: 'cancelled' })
  expect([alive(bench.pids()), readingsOf(session)]).toEqual([[], []])
  bench.settings.vision_model = 'off'
  session.tasks.resume()
  await settled(bench.fleet, session)
  expect([readingsOf(session).length, noticesOf(session), bench.runs().length]).toEqual([1, [], 1])
})

test('the deadline ends a reading and its server', async () => {
  const bench = visionBench(new ScriptedEngine([READ]), 'hangs')
  const session = bench.start('Look')
  await until(bench.fleet, () => session.progress?.phase === 'image' && session.progress.step === 'looking')
  session.limits.set({ deadline_secs: 0.001 })
  expect(await settled(bench.fleet, session)).toMatchObject({ stoppedBy: 'deadline' })
  expect([alive(bench.pids()), readingsOf(session)]).toEqual([[], []])
})

test("a compaction carries the readings of the request's images, which would not fit as they are", async () => {
  const engine = new ScriptedEngine([DONE])
  engine.counting = true
  const bench = visionBench(engine)
  bench.settings.vision_model = 'off'
  writeFileSync(join(bench.project, 'long.txt'), 'some words in a line\n'.repeat(500))
  const session = bench.start('Hello')
  await settled(bench.fleet, session)
  const image = {
    ...(await session.attachments.addImage(redCircle(48), 'dot.png')),
    width: 1568,
    height: 1568,
  }
  engine.reply = ({ plain }) => {
    if (plain) return { text: 'I have read a long file several times.' }
    const offset = engine.requests.length
    return eventsOf(session, 'compacted').length > 0 ? DONE : calling('read', { path: 'long.txt', offset })
  }
  session.tasks.send('Compare', { attachments: [image, { ...image, id: 'second' }] })
  expect(await settled(bench.fleet, session)).toEqual({ outcome: 'completed' })
  const last = engine.requests.at(-1)?.messages ?? []
  expect(last[0]).toMatchObject({ about: 'summary' })
  expect(last.filter(({ text }) => text.includes('OCR found no text'))).toHaveLength(2)
})

test('the small text of a screenshot as wide as a 4K screen is read, and its large copy goes with it', async () => {
  const bench = visionBench(new ScriptedEngine([calling('read', { path: 'wide.png' }), DONE]))
  bench.settings.vision_model = 'off'
  const line =
    '<text x="12" y="40" font-size="13" font-family="DejaVu Sans Mono, Menlo, Consolas">Connection refused on port 5432</text>'
  writeFileSync(
    join(bench.project, 'wide.png'),
    pngOf(3840, 80, `<rect width="100%" height="100%" fill="#fff"/>${line}`),
  )
  const session = bench.start('Look', 'auto', true)
  await settled(bench.fleet, session)
  expect(readingsOf(session)).toEqual([
    expect.stringMatching(/1568 × 33 pixels.*Connection refused on port 5432/s),
  ])
  await bench.fleet.delete(session.id)
  expect(readdirSync(join(bench.dataDir, 'images'))).toEqual([])
})

test('a first look does not promise an image', async () => {
  const engine = new ScriptedEngine([DONE])
  engine.untrained = true
  const bench = visionBench(engine)
  await settled(bench.fleet, bench.start('Compare dot.png with notes.txt'))
  expect(engine.requests[0]?.messages.at(-1)?.text).toBe(
    'Files: dot.png, notes.txt\nnotes.txt holds:\n```\nwords\n```',
  )
})

test('look is judged as read is, and names what is no image', async () => {
  const look = (image: string) => calling('look', { image })
  const calls = [look('private.png'), look('notes.txt'), look('attachment:none.png'), look('../outside.png')]
  const bench = visionBench(new ScriptedEngine(calls))
  bench.settings.rules = [{ id: 'private', tool: ['read'], path: 'private.*', verdict: 'deny' }]
  copyFileSync(join(bench.project, 'dot.png'), join(bench.project, '../outside.png'))
  const session = bench.start('Look')
  await until(bench.fleet, () => session.log.state.ask)
  expect(session.log.state.ask).toMatchObject({ action: expect.stringMatching(/^look at .*outside\.png/) })
  expect(messagesOf(session, 'tool').map(({ status, text }) => `${status}: ${text}`)).toEqual([
    expect.stringMatching(/^denied: .*"private"/),
    'error: notes.txt is not an image. read shows what it holds.',
    expect.stringContaining('error: There is no attachment:none.png.'),
  ])
  expect(existsSync(join(bench.dataDir, 'images'))).toBe(false)
})

test('a server in a project is never run', async () => {
  const { root, program } = visionBench(new ScriptedEngine())
  const env = { PATH: join(root, 'bin'), FLOTILLA_CACHE_DIR: root }
  expect(await findServer([], env)).toEqual({ from: 'path', path: program })
  const built = join(root, 'llama-server-native', 'bin')
  mkdirSync(built, { recursive: true })
  copyFileSync(program, join(built, 'llama-server'))
  expect((await findServer([], env))?.from).toBe('build')
  expect((await findServer([root], env))?.path ?? '').not.toContain(root)
})

test('an idle server is ended', async () => {
  const bench = visionBench(new ScriptedEngine())
  const server = new VisionServer()
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const image = { kind: 'image', hash: 'a', width: 1, height: 1 } as ImageAttachment
  await server.ask(
    {
      program: bench.program,
      model: bench.model,
      projector: '',
      threads: 1,
      gpu: false,
      flashAttention: 'auto',
    },
    { image, dataUrl: 'data:,', question: 'What?', signal: new AbortController().signal, onStep() {} },
  )
  const group = withGroups(bench.pids())
  expect(group).toHaveLength(2)
  vi.advanceTimersByTime(120_000)
  vi.useRealTimers()
  await vi.waitFor(() => expect(alive(group)).toEqual([]), PATIENCE)
})

test('the server ends when its owner is killed', async () => {
  const { program, model, pids } = visionBench(new ScriptedEngine())
  const module = new URL('../../../main/images/vision/server-process.ts', import.meta.url)
  const options = JSON.stringify({
    program,
    model,
    projector: '',
    threads: 1,
    gpu: false,
    flashAttention: 'auto',
  })
  const script = `(await import('${module}')).startServer(${options})`
  const owner = execa(process.execPath, ['--input-type=module', '-e', script], { reject: false })
  await vi.waitFor(() => expect(pids()).toHaveLength(1), PATIENCE)
  const group = withGroups(pids())
  owner.kill('SIGKILL')
  await owner
  await vi.waitFor(() => expect(alive(group)).toEqual([]), PATIENCE)
})
