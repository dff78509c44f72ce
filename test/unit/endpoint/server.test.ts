import { afterEach, describe, expect, it, vi } from 'vitest'
import { listEndpointModels } from '../../../main/engine/endpoint/models.ts'
import { toChatMessages } from '../../../main/engine/endpoint/request.ts'
import type { EngineInfo } from '../../../main/engine/engine.ts'
import type { Message } from '../../../shared/messages.ts'
import { prompt, takeTurn } from '../../support/endpoint-turn.ts'
import { CHAT, delta, events, json, type Mock, mockServer, type Route } from './mock-server.ts'

afterEach(() => vi.unstubAllEnvs())

const prepare = ({ engine }: Mock): Promise<EngineInfo> =>
  engine.prepare(() => {}, new AbortController().signal)
const failure = (says: string, kind = 'endpoint'): object => ({
  kind,
  message: expect.stringContaining(says),
})
const ANSWER = events([
  delta({ content: 'Yes.' }, 'stop'),
  { usage: { prompt_tokens: 900, completion_tokens: 2 } },
])
const inOrder =
  (...routes: Route[]): Route =>
  (response) =>
    routes.shift()?.(response)

describe('the window', () => {
  const llama = { '/props': json({ default_generation_settings: { n_ctx: 4096 } }) }
  // biome-ignore format: a table
  it.each<[string, Record<string, Route>]>([
    ['llama-server', llama],
    ['a llama-server that is still loading', { ...llama, '/v1/models': inOrder(json({ error: { message: 'Loading model' } }, 503), json({ data: [{ id: 'first' }] })) }],
    ['vLLM', { '/v1/models': json({ data: [{ id: 'first', max_model_len: 4096 }] }) }],
    ['LM Studio', { '/props': json({ error: 'Unexpected endpoint' }), '/api/v0/models': json({ data: [{ id: 'first', state: 'loaded', max_context_length: 131_072, loaded_context_length: 4096 }] }) }],
    ['Ollama, once it has loaded the model', { '/api/generate': json({}), '/api/ps': inOrder(json({ models: [] }), json({ models: [{ name: 'first:latest', context_length: 4096 }] })) }],
  ])('is the one reported by %s', async (_name, routes) => {
    expect(await prepare(await mockServer(routes))).toEqual({ model: 'first', window: 4096, windowSource: 'server', endpoint: true, takesImages: true })
  })

  it("is the user's setting first, and 8,192 last", async () => {
    const set = await mockServer(llama, { context: 2000, model: 'second' })
    expect(await prepare(set)).toEqual({
      model: 'second',
      window: 2000,
      windowSource: 'setting',
      endpoint: true,
      takesImages: true,
    })
    expect(await prepare(await mockServer({}))).toMatchObject({ window: 8192, windowSource: 'default' })
  })

  it("refuses a prompt unsent when the server's last count and what was added do not fit", async () => {
    const { engine, requests } = await mockServer({ [CHAT]: ANSWER }, { context: 1000 })
    await takeTurn(engine)
    const messages = [prompt('Hello'), prompt('word '.repeat(100))]
    await expect(takeTurn(engine, { messages })).rejects.toMatchObject(failure('window of 1000', 'context'))
    expect(requests.filter(({ path }) => path === CHAT)).toHaveLength(1)
    expect((await takeTurn(engine, { key: 'another', messages })).text).toBe('Yes.')
  })
})

describe('requests', () => {
  it('carry its own key and nothing from OPENAI_ variables', async () => {
    for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'leak')
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-extra: leak')
    const { url, requests } = await mockServer({})
    expect(await listEndpointModels(`${url}/chat/completions/`)).toEqual(['first', 'second'])
    await listEndpointModels(url, 'mine')
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined, 'Bearer mine'])
    expect(JSON.stringify(requests)).not.toContain('leak')
  })

  it('hold no extensions for an unknown server', async () => {
    const { engine, requests } = await mockServer({ [CHAT]: ANSWER })
    await takeTurn(engine, { thinking: false, temperature: null })
    const fields = Object.keys(requests.at(-1)?.body ?? {})
    expect(fields).toEqual(['model', 'messages', 'max_tokens', 'stream', 'stream_options', 'tools'])
  })

  it('turn a ragged history into one that strict servers take', () => {
    const reply = { id: 'reply', role: 'assistant' as const, text: '', thought: 'Hm.' }
    const history: Message[] = [
      prompt('One'),
      { ...reply, calls: [] },
      prompt('Two'),
      { ...reply, calls: [{ id: 'a-b', name: '', arguments: {}, broken: 'No name.' }] },
      { id: 'result', role: 'tool', callId: 'a-b', name: '', status: 'invalid', text: 'No name.' },
    ]
    const call = { id: 'call00000', type: 'function', function: { name: 'unknown', arguments: '{}' } }
    expect(toChatMessages('Be brief.', history, false)).toEqual([
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'One\n\nTwo' },
      { role: 'assistant', content: '', tool_calls: [call] },
      { role: 'tool', tool_call_id: 'call00000', content: 'No name.' },
    ])
  })
})

describe('failures', () => {
  const page: Route = (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>')
  const half = [delta({ content: 'Ye' })]

  it('name a dead server, a missing /v1, https to a plain server and a non-address', async () => {
    const { url, stop } = await mockServer({})
    await expect(listEndpointModels(url.replace('/v1', ''))).rejects.toMatchObject(
      failure(`Try ${url} instead`),
    )
    await expect(listEndpointModels(url.replace('http', 'https'))).rejects.toMatchObject(
      failure('Try http://'),
    )
    await stop()
    await expect(listEndpointModels(url)).rejects.toMatchObject(failure('Nothing is listening at'))
    await expect(listEndpointModels('localhost:8080')).rejects.toMatchObject(failure('is not an http://'))
  })

  it("lead with the cause, and still name the server's address", async () => {
    const { engine, url } = await mockServer({ [CHAT]: json({ error: { message: 'out of memory' } }, 500) })
    await expect(takeTurn(engine)).rejects.toThrow(
      `Server error (500): out of memory. Check the server at ${url}.`,
    )
  })

  it.each<[string, Route]>([
    ['No OpenAI-style API answered', page],
    ['No OpenAI-style API answered', json({ error: 'Unexpected endpoint or method.' })],
    ['has no models', json({ data: null })],
    ['redirects to /login', (response) => response.writeHead(302, { location: '/login' }).end()],
  ])('at the list of models say "%s"', async (says, route) => {
    await expect(prepare(await mockServer({ '/v1/models': route }))).rejects.toMatchObject(failure(says))
  })

  // biome-ignore format: a table
  it.each<[string, string, Route]>([
    ['endpoint', 'needs a key (401). Set FLOTILLA_API_KEY', json({ error: 'Unauthorized' }, 401)],
    ['endpoint', 'It has first, second.', json({ error: { message: 'model "x" not found, try pulling it first' } }, 404)],
    ['endpoint', 'Server error (500): out of memory.', json({ error: { message: 'out of\nmemory' } }, 500)],
    ['endpoint', 'Server error (502).', (response) => response.writeHead(502).end('<html>\nBad gateway')],
    ['endpoint', 'Server error: crashed.', events([...half, { error: { message: 'crashed' } }])],
    ['endpoint', 'broke off', events(half, (response) => response.end())],
    ['endpoint', 'broke off', events(half, (response) => response.destroy())],
    ['endpoint', 'closed the connection', (response) => response.destroy()],
    ['endpoint', 'No OpenAI-style API answered', page],
    ['context', 'no longer fits', json({ object: 'error', message: "This model's maximum context length is 4096 tokens." }, 400)],
    ['context', 'no longer fits', events([{ error: 'The model is loaded with context length of only 4096 tokens' }])],
  ])('of a turn are of kind %s, say "%s" and are not retried', async (kind, says, route) => {
    const { engine, requests } = await mockServer({ [CHAT]: route })
    await expect(takeTurn(engine)).rejects.toMatchObject(failure(says, kind))
    expect(requests.filter(({ path }) => path === CHAT)).toHaveLength(1)
  })
})
