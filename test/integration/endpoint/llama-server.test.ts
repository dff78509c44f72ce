import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { EndpointEngine } from '../../../main/engine/endpoint/endpoint-engine.ts'
import { listEndpointModels } from '../../../main/engine/endpoint/models.ts'
import { toChatMessages } from '../../../main/engine/endpoint/request.ts'
import type { Message } from '../../../shared/messages.ts'
import { assets } from '../../support/assets.ts'
import { prompt, READ_FRAME, takeTurn } from '../../support/endpoint-turn.ts'
import { type LlamaServer, startLlamaServer } from '../../support/llama-server.ts'

const ARGS = ['-c', '1024', '-np', '1']

describe('a real llama-server with the 135M model', () => {
  const frame = { ...READ_FRAME, system: 'You are a helpful assistant.', tools: [] }
  const story = { frame, messages: [prompt('Write a very long story about a walrus.')], maxOutput: 800 }
  let server: LlamaServer
  const connect = (options: object = {}): EndpointEngine =>
    new EndpointEngine({ url: server.url, model: null, apiKey: 'key', context: 'auto', ...options })

  beforeAll(async () => {
    server = await startLlamaServer(assets.smol135m, [...ARGS, '--api-key', 'key'])
  })
  afterAll(() => server.stop())

  it('gives its model and its window', async () => {
    const [model] = await listEndpointModels(server.url, 'key')
    const info = await connect().prepare(() => {}, new AbortController().signal)
    expect(info).toEqual({ model, window: 1024, windowSource: 'server', endpoint: true })
  })

  it('streams with progress and usage, and reads only the new tail on the next turn', async () => {
    const engine = connect()
    const messages = [prompt('What is the capital of France?')]
    const first = await takeTurn(engine, { frame, messages })
    expect(first.text).toContain('Paris')
    expect(first.progress).toContainEqual({
      phase: 'reading',
      done: first.usage?.input,
      total: first.usage?.input,
    })
    messages.push(
      { id: 'one', role: 'assistant', text: first.text, thought: '', calls: [] },
      prompt('Tell me more.'),
    )
    const second = await takeTurn(engine, { frame, messages, maxOutput: 4 })
    expect(second).toMatchObject({ finish: 'length', usage: { output: 4 } })
    expect(second.usage?.cached).toBeGreaterThanOrEqual(first.usage?.input ?? Infinity)
  })

  it('stops within a second, and the only slot is free again', async () => {
    let stoppedAt = 0
    const turn = await takeTurn(connect(), story, (event, stop) => {
      if (event.type !== 'text') return
      stoppedAt ||= performance.now()
      stop()
    })
    expect(performance.now() - stoppedAt).toBeLessThan(1000)
    expect(turn.finish).toBe('aborted')
    expect((await takeTurn(connect(), { frame, maxOutput: 2 })).text).not.toBe('')
  })

  it("turns the server's own overflow into a context error", async () => {
    const turn = takeTurn(connect({ context: 100_000 }), { frame, messages: [prompt('word '.repeat(2000))] })
    await expect(turn).rejects.toMatchObject({
      kind: 'context',
      message: expect.stringContaining('no longer fits'),
    })
  })

  it('says when the key is wrong', async () => {
    await expect(takeTurn(connect({ apiKey: 'wrong' }), { frame })).rejects.toThrow('refused the key (401)')
  })

  it('says so when it dies during a reply, and when it is dead', async () => {
    const engine = connect()
    const turn = takeTurn(engine, story, (event) => void (event.type === 'text' && server.stop()))
    await expect(turn).rejects.toMatchObject({
      kind: 'endpoint',
      message: expect.stringContaining('broke off'),
    })
    await server.stop()
    await expect(takeTurn(engine, { frame })).rejects.toThrow('Nothing is listening at')
  })
})

it("the 1.7B model calls a tool through Qwen 2.5's template, and is given its result", async () => {
  const template = join(assets.llamaCpp, 'models', 'templates', 'Qwen-Qwen2.5-7B-Instruct.jinja')
  const server = await startLlamaServer(assets.smol17b, [
    ...ARGS,
    '--jinja',
    '--chat-template-file',
    template,
  ])
  onTestFinished(server.stop)
  const engine = new EndpointEngine({ url: server.url, model: null, context: 'auto' })
  const messages: Message[] = [prompt('Call the read tool on menu.txt to find out what the soup is.')]

  const first = await takeTurn(engine, { messages })
  expect(first).toMatchObject({ calls: [{ name: 'read', arguments: { path: 'menu.txt' } }] })
  expect(first.text).not.toContain('<tool_call>')

  messages.push(
    {
      id: 'one',
      role: 'assistant',
      text: first.text,
      thought: '',
      calls: first.calls.map((call) => ({ ...call, id: 'call' })),
    },
    { id: 'two', role: 'tool', callId: 'call', name: 'read', status: 'ok', text: 'The soup is leek.' },
  )
  // What so small a model makes of the result is chance, so this checks what it was given.
  const second = await takeTurn(engine, { messages, maxOutput: 1 })
  expect(second.usage?.cached).toBeGreaterThanOrEqual(first.usage?.input ?? Infinity)
  expect(second.usage?.input).toBeGreaterThan(second.usage?.cached ?? Infinity)
  const body = JSON.stringify({ messages: toChatMessages('', messages, true) })
  const rendered = await fetch(new URL('/apply-template', server.url), { method: 'POST', body })
  expect((await rendered.json()).prompt).toMatch(/"path": ?"menu.txt".*<tool_response>\nThe soup is leek/s)
})
