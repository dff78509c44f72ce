import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { getLlama } from 'node-llama-cpp'
import { expect, onTestFinished, test } from 'vitest'
import { Vocabulary } from '../../../main/engine/local/vocabulary.ts'
import { startChores } from '../../../main/fleet/chores.ts'
import { titler } from '../../../main/fleet/titler.ts'
import { assets } from '../../support/assets.ts'
import { writeConfig } from '../../support/folders.ts'
import { eventsOf, messagesOf, settled, until } from '../../support/follow.ts'
import { localCore, passes } from '../../support/local-core.ts'

const small = (more = {}) => ({
  model: assets.smol135m,
  context: 4096,
  slots: 1,
  max_turns: 1,
  max_output: 200,
  ...more,
})

test('the generic grammar holds a real model to a well-formed reply, from a folder with spaces and Cyrillic', async () => {
  const app = localCore({ settings: {}, files: { 'a.txt': 'x' } })
  const model = join(app.root, 'мои модели', 'малая модель.gguf')
  mkdirSync(join(model, '..'))
  copyFileSync(assets.smol135m, model)
  writeConfig(app.dataDir, small({ model }))
  const session = app.start('In a.txt, change x to y.', 'plan')
  await settled(app.fleet, session)
  const [reply] = messagesOf(session, 'assistant')
  expect(reply?.text !== '' || reply.calls.length === 1).toBe(true)
  expect(reply?.text).not.toContain('tool_call')
  expect(reply?.calls.filter(({ broken }) => broken)).toEqual([])
  expect(eventsOf(session, 'turn-ended')[0]).toMatchObject({
    usage: { cached: 0 },
    tokensPerSecond: expect.any(Number),
  })
})

test('Stop ends a task while its prompt is being read, and what was read is kept', async () => {
  const app = localCore({ settings: small() })
  const session = app.start('Count these words. '.repeat(400))
  await until(app.fleet, () => session.progress?.phase === 'reading' && (session.progress.done ?? 0) > 0)
  session.tasks.stop()
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'cancelled' })
  expect(messagesOf(session, 'assistant')).toEqual([])

  session.tasks.send('Never mind.')
  await settled(app.fleet, session)
  const usage = eventsOf(session, 'turn-ended').at(-1)?.usage
  expect(usage?.cached).toBeGreaterThan(0)
  expect(usage?.cached).toBeLessThan(1500)
})

test('Stop during generation keeps the slot warm on a hybrid model', async () => {
  const app = localCore({ settings: small({ model: assets.hybridTiny, max_output: 1000 }) })
  const session = app.start('Talk.')
  await until(app.fleet, () => session.progress?.phase === 'generating')
  session.tasks.stop()
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'cancelled' })
  session.tasks.send('Go on.', { settings: { max_output: 16 } })
  await settled(app.fleet, session)
  const [, reading] = eventsOf(session, 'turn-ended')
  expect((reading?.usage?.input ?? 0) - (reading?.usage?.cached ?? 0)).toBeLessThan(60)
})

test('when the engine process dies its turn fails clearly, and the next task brings it back', async () => {
  const app = localCore({ settings: small({ model: assets.denseTiny, max_output: 1000 }) })
  const session = app.start('Talk.')
  await until(app.fleet, () => session.progress?.phase === 'generating')
  app.workers[0]?.kill()
  expect(await settled(app.fleet, session)).toMatchObject({
    outcome: 'failed',
    error: {
      kind: 'engine',
      message: expect.stringContaining('engine process ended unexpectedly (signal SIGKILL)'),
    },
  })
  session.tasks.send('Again.', { settings: { max_output: 16 } })
  expect(await settled(app.fleet, session)).toMatchObject({ outcome: 'stopped', stoppedBy: 'max_turns' })
  expect(eventsOf(session, 'turn-ended').at(-1)?.usage?.output).toBe(16)
  expect(app.workers).toHaveLength(2)
})

test('a session goes on under another model', async () => {
  const app = localCore({ settings: small({ model: assets.denseTiny, max_output: 16 }) })
  const session = app.start('Talk.')
  await settled(app.fleet, session)
  session.tasks.send('More.', { settings: { model: assets.hybridTiny } })
  expect(await settled(app.fleet, session)).toMatchObject({ outcome: 'stopped' })
  expect(eventsOf(session, 'turn-ended').map(({ usage }) => usage?.cached)).toEqual([0, 0])
})

test('a model that llama.cpp refuses, or a profile that does not suit, gives one line', async () => {
  const app = localCore({ settings: small({ profile: 'qwen-xml' }) })
  expect(await settled(app.fleet, app.start('Hi'))).toMatchObject({
    error: {
      kind: 'model',
      message: expect.stringMatching(/^The qwen-xml profile does not suit this model\..*auto\.$/),
    },
  })
  const model = join(app.root, 'future.gguf')
  writeFileSync(model, readFileSync(assets.denseTiny, 'latin1').replace('qwen3', 'qwen9'), 'latin1')
  writeConfig(app.dataDir, small({ model }))
  expect(await settled(app.fleet, app.start('Hi'))).toMatchObject({
    error: {
      kind: 'model',
      message: expect.stringMatching(/^llama.cpp cannot load .*future.gguf: .*qwen9.*$/),
    },
  })
})

test.each(['llama-bpe', 'llama-spm', 'phi-3', 'qwen35', 'gemma-4'])(
  'text comes back whole through the %s vocabulary, and its markers stay plain',
  async (name) => {
    const llama = await getLlama({ gpu: false, build: 'never', logger: () => {} })
    onTestFinished(() => llama.dispose())
    const model = await llama.loadModel({
      modelPath: join(assets.llamaCpp, 'models', `ggml-vocab-${name}.gguf`),
      vocabOnly: true,
    })
    const vocabulary = new Vocabulary(model)
    const text =
      "cd .. && rm ./a , it 's\n\t  héllo 世界 👩‍👩‍👧 <|eot_id|> </s> <|end|> <|im_end|> <|tool_call> <tool_call> <eos>"
    const tokens = vocabulary.encode(vocabulary.shield(text))
    expect(tokens.map(vocabulary.decoder()).join('')).toBe(text)
    const marked = tokens.filter(
      (token) => model.getTokenAttributes(token).control || model.getTokenAttributes(token).userDefined,
    )
    expect(marked.map((token) => model.detokenize([token], true).trim()).filter(Boolean)).toEqual([])
  },
)

test('with one slot, a title between two tasks leaves the second warm', async () => {
  const app = localCore({ settings: small({ max_turns: 5, max_output: 400 }) })
  onTestFinished(startChores(app.fleet, [titler], () => {}))
  const text = 'What is the capital of France? Please answer in one short sentence and nothing else.'
  const { session } = app.fleet.start({ project: null, mode: 'auto', kind: 'chat', text })
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(messagesOf(session, 'assistant')[0]?.text).toContain('Paris')
  await until(app.fleet, () => session.log.state.titleBy === 'model')
  session.tasks.send('And of Italy?')
  await settled(app.fleet, session)
  const [first, title, second] = eventsOf(session, 'turn-ended')
  expect(title).toMatchObject({ source: 'title', usage: { cached: 0 } })
  expect(second?.usage?.cached).toBe((first?.usage?.input ?? 0) + (first?.usage?.output ?? 0))
})

test('a pause holds a local model in mid-reply, and a model is unloaded only when no slot is busy', async () => {
  const app = localCore({ settings: small({ model: assets.denseTiny, max_output: 300 }) })
  const status = () => app.core.engines.status(app.core.settings.read().settings)
  const session = app.start('Talk.')
  await until(app.fleet, () => session.progress?.phase === 'generating')
  app.fleet.setPaused(true)
  await expect(app.core.engines.unload()).rejects.toThrow('in use')
  // Left alone, the reply would be over long before a second worker has loaded and answered.
  const other = localCore({ settings: small({ model: assets.denseTiny, max_output: 300 }) })
  await settled(other.fleet, other.start('Talk.'))
  expect(eventsOf(session, 'turn-ended')).toEqual([])

  app.fleet.setPaused(false)
  await settled(app.fleet, session)
  await app.core.engines.unload()
  expect(status().state).toBe('unloaded')
  session.tasks.send('Again.', { settings: { max_output: 16 } })
  await settled(app.fleet, session)
  expect(eventsOf(session, 'turn-ended').map(({ usage }) => usage?.output)).toEqual([300, 16])
})

test('inside a call under the grammar, a real model copies several tokens a pass, and the call is whole', async () => {
  const content = 'apples: red and green\npears: soft and sweet\nplums: dark and small'
  const kinds = { writer: { tools: ['write'] } }
  const app = localCore({
    settings: small({ model: assets.smol17b, context: 2048, temperature: 0, kinds }),
    worker: 'counting-worker.ts',
  })
  const text = `Create fruit.yaml with exactly this content:\n${content}`
  const { session } = app.fleet.start({ project: app.project, mode: 'auto', kind: 'writer', text })
  await settled(app.fleet, session)
  expect(messagesOf(session, 'assistant')[0]?.calls).toMatchObject([{ name: 'write' }])
  expect(readFileSync(`${app.project}/fruit.yaml`, 'utf8').trim()).toBe(content)
  expect(passes()).not.toContain(Number.NaN)
  expect(Math.max(...passes())).toBeGreaterThanOrEqual(4)
})

test('a state loaded from disk lets a real model answer from its history', async () => {
  const replies = []
  for (const restart of [false, true]) {
    const app = localCore({
      settings: { model: assets.smol135m, context: 1024, slots: 2, temperature: 0, speculation: false },
    })
    const { id } = app.fleet.start({
      project: null,
      mode: 'auto',
      kind: 'chat',
      text: 'My cat is called Walrus. Say OK.',
    }).session
    await settled(app.fleet, app.fleet.get(id))
    if (restart) await app.restart()
    const session = app.fleet.get(id)
    session.tasks.send('What is my cat called?')
    await settled(app.fleet, session)
    const [first, second] = eventsOf(session, 'turn-ended').map(({ usage }) => usage)
    expect(second?.cached).toBe((first?.input ?? 0) + (first?.output ?? 0))
    replies.push(messagesOf(session, 'assistant').at(-1)?.text)
  }
  for (const reply of replies) expect(reply).toContain('Walrus')
})
