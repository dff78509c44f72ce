import { once } from 'node:events'
import { get, type IncomingMessage } from 'node:http'
import { type AddressInfo, connect, createServer } from 'node:net'
import { text } from 'node:stream/consumers'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { StopText } from '../../../main/api/stop-text.ts'
import { startChores } from '../../../main/fleet/chores.ts'
import { FlotillaError } from '../../../shared/errors.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { apiBench, assistant, user } from './bench.ts'

const HELLO = { model: 'any', messages: [user('Hello')] }
const parameters = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] }
const tools = [{ type: 'function', function: { name: 'weather', parameters } } as const]
const errorOf = async (response: Response) => ({
  status: response.status,
  ...((await response.json()) as { error: object }).error,
})

test('the official client gets text, thoughts, calls and usage, whole or streamed', async () => {
  const reply = { thought: 'Let me see.', text: 'One moment.', ...calling('weather', { city: 'Oslo' }) }
  const { client, bench } = await apiBench([reply, reply])
  expect((await client().models.list()).data).toMatchObject([{ id: 'Small 1B', object: 'model' }])
  const messages = [
    { role: 'system', content: 'Be brief.' } as const,
    { role: 'developer' as const, content: [{ type: 'text' as const, text: 'Be kind.' }] },
    user('Weather?'),
  ]
  const whole = await client().chat.completions.create({
    model: 'any',
    messages,
    tools,
    max_completion_tokens: 50,
  })
  let thought = ''
  const streamed = await client()
    .chat.completions.stream({ model: 'any', messages, tools, stream_options: { include_usage: true } })
    .on('chunk', ({ choices }) => {
      thought += Reflect.get(choices[0]?.delta ?? {}, 'reasoning_content') ?? ''
    })
    .finalChatCompletion()
  const call = { type: 'function', function: { name: 'weather', arguments: '{"city":"Oslo"}' } }
  for (const completion of [whole, streamed]) {
    expect(completion).toMatchObject({
      choices: [{ finish_reason: 'tool_calls', message: { content: 'One moment.', tool_calls: [call] } }],
      usage: { prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 60 } },
    })
  }
  expect([whole.choices[0]?.message, thought]).toMatchObject([
    { reasoning_content: 'Let me see.' },
    'Let me see.',
  ])
  expect(bench.engine.requests[0]).toMatchObject({
    frame: { system: 'Be brief.\n\nBe kind.' },
    maxOutput: 50,
  })
})

test('a request needs the token, this machine as its Host, and no foreign Origin', async () => {
  const { send, api } = await apiBench()
  const statusWith = async (headers: Record<string, string>) => (await send('/models', { headers })).status
  const { url, token } = api().status
  expect(await statusWith({ authorization: '' })).toBe(401)
  expect(await statusWith({ origin: 'https://example.test' })).toBe(403)
  expect(await statusWith({ origin: 'null' })).toBe(403)
  const headers = { host: 'example.test', authorization: `Bearer ${token}` }
  const [response] = (await once(get(`${url}/models`, { headers }), 'response')) as [IncomingMessage]
  expect(response.resume().statusCode).toBe(403)
  api().renewToken()
  expect([await statusWith({ authorization: `Bearer ${token}` }), await statusWith({})]).toEqual([401, 200])
  vi.stubEnv('FLOTILLA_API_TOKEN', 'mine')
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(await statusWith({ authorization: 'Bearer mine' })).toBe(200)
  expect(api().status.failures.map(({ status }) => status)).toEqual([401, 403, 403, 403, 401])
})

test('what is malformed, oversized or not supported is refused by name, and nothing is stored', async () => {
  const { post, send, count } = await apiBench([], { infer: true })
  const asked = (args: string) => ({
    role: 'assistant',
    tool_calls: [{ id: 'a', function: { name: 'weather', arguments: args } }],
  })
  const cases: [object | string, string, string | null][] = [
    ['{"messages": [', 'invalid_json', null],
    [`{"messages": ${'['.repeat(5000)}${']'.repeat(5000)}}`, 'invalid_json', null],
    [{}, 'missing_required_parameter', 'messages'],
    [{ ...HELLO, n: 2 }, 'unsupported_parameter', 'n'],
    [{ ...HELLO, top_k: 3 }, 'unsupported_parameter', 'top_k'],
    [{ ...HELLO, response_format: { type: 'json_object' } }, 'unsupported_parameter', 'response_format'],
    [{ ...HELLO, max_tokens: 0 }, 'invalid_value', 'max_tokens'],
    [{ ...HELLO, tool_choice: 'required' }, 'invalid_value', 'tool_choice'],
    [{ ...HELLO, tools: [...tools, ...tools] }, 'invalid_value', 'tools[1].function.name'],
    [
      { messages: [{ role: 'user', content: [{ type: 'image_url' }] }] },
      'unsupported_parameter',
      'messages[0].content[0]',
    ],
    [{ messages: [{ role: 'function', content: 'x' }] }, 'invalid_value', 'messages[0].role'],
    [{ messages: [user('a'), assistant('b')] }, 'invalid_value', 'messages'],
    [{ messages: [user('a'), asked('{}'), user('b')] }, 'invalid_value', 'messages[1].tool_calls[0]'],
    [{ messages: [user('a'), asked('{')] }, 'invalid_json', 'messages[1].tool_calls[0].function.arguments'],
    [
      { messages: [{ role: 'tool', content: '', tool_call_id: 'a' }] },
      'invalid_value',
      'messages[0].tool_call_id',
    ],
  ]
  for (const [body, code, param] of cases)
    expect(await errorOf(await post(body))).toMatchObject({
      status: 400,
      type: 'invalid_request_error',
      code,
      param,
    })
  expect(await errorOf(await post({ messages: [user('x'.repeat(2 ** 22))] }))).toMatchObject({ status: 413 })
  expect(await errorOf(await send('/embeddings'))).toMatchObject({ status: 404, code: 'unknown_url' })
  expect(count('sessions')).toBe(0)
  expect((await post({ ...HELLO, n: 1, store: false, frequency_penalty: 0, stop: null })).status).toBe(200)
})

test('the cap is lowered to fit the window and the daily ceiling, and a call that fits neither is refused', async () => {
  const { post, bench, api } = await apiBench()
  bench.engine.window = 130
  await post({ ...HELLO, max_tokens: 4000 })
  bench.engine.window = 100
  expect(await errorOf(await post({ ...HELLO, stream: true }))).toMatchObject({
    status: 400,
    code: 'context_length_exceeded',
  })
  bench.engine.window = 8192
  bench.settings.daily_tokens = 230
  await post(HELLO)
  expect(bench.engine.requests.map(({ maxOutput }) => maxOutput)).toEqual([30, 20])
  expect(await errorOf(await post(HELLO))).toMatchObject({
    status: 429,
    message: expect.stringContaining('daily ceiling'),
  })
  expect(api().status.today).toMatchObject({ calls: 2, input: 200, cached: 120, output: 20 })
})

test('a call that the client could not trust is an error, and one that the cap cut off is left out', async () => {
  const broken = { name: 'weather', arguments: {}, broken: 'Unclosed.' }
  const two = {
    calls: [
      { name: 'weather', arguments: { city: 'A' } },
      { name: 'weather', arguments: { city: 'B' } },
    ],
  }
  const { post, bench } = await apiBench([
    { calls: [broken] },
    { text: 'No.' },
    calling('weather', { city: 3 }),
    { calls: [broken], finish: 'length' },
    two,
  ])
  const strict = [{ type: 'function', function: { name: 'weather', parameters, strict: true } }]
  for (const more of [{ tools }, { tools, tool_choice: 'required' }, { tools: strict }])
    expect(await errorOf(await post({ ...HELLO, ...more }))).toMatchObject({
      status: 502,
      code: 'invalid_tool_call',
    })
  expect(await (await post({ ...HELLO, tools })).json()).toMatchObject({
    choices: [{ finish_reason: 'length', message: { content: '' } }],
  })
  expect(await (await post({ ...HELLO, tools, parallel_tool_calls: false })).json()).toMatchObject({
    choices: [{ message: { tool_calls: [{}] } }],
  })
  await post({ ...HELLO, tools, tool_choice: 'none' })
  expect(bench.engine.requests.at(-1)?.frame.tools).toEqual([])
})

test('a stop ends the call, and an error in mid-stream is the last event', async () => {
  const { client } = await apiBench([
    { text: 'one two END three', hold: NEVER },
    { text: 'Half', error: new FlotillaError('engine', 'It died.') },
  ])
  const { choices } = await client().chat.completions.create({ ...HELLO, stop: ['o EN'] })
  expect(choices).toMatchObject([{ finish_reason: 'stop', message: { content: 'one tw' } }])
  await expect(client().chat.completions.stream(HELLO).finalContent()).rejects.toThrow('It died.')
})

test('text is cut at the same stop however it is split', () => {
  const word = (minLength: number) =>
    fc.string({ unit: fc.constantFrom('a', 'b', 'c'), minLength, maxLength: 4 })
  const cut = (pieces: string[], stops: string[]): string => {
    const text = new StopText(stops)
    return pieces.map((piece) => text.push(piece)).join('') + text.end()
  }
  const property = fc.property(fc.array(word(0)), fc.array(word(1), { maxLength: 3 }), (pieces, stops) => {
    const [whole, given] = [pieces.join(''), cut(pieces, stops)]
    expect(given).toBe(cut([whole], stops))
    expect(stops.some((stop) => given.includes(stop))).toBe(false)
    expect(given === whole || stops.some((stop) => whole.startsWith(given + stop))).toBe(true)
  })
  fc.assert(property, { seed: 8, numRuns: 300 })
})

test('a hang-up, Stop and turning the API off each end a call that is running', async () => {
  const held = { text: 'Begun', hold: NEVER }
  const { post, bench, api, transcript } = await apiBench([held, held, held, held])
  for (const stream of [true, false]) {
    const client = new AbortController()
    const sent = post({ ...HELLO, stream }, 'mine', client.signal)
      .then((reply) => reply.text())
      .catch(() => undefined)
    await expect.poll(() => bench.fleet.rows()).toMatchObject([{ mark: 'running' }])
    client.abort()
    await sent
    await expect.poll(() => bench.fleet.rows()).toMatchObject([{ mark: 'idle' }])
  }
  const [session] = bench.fleet.sessions()
  expect(transcript(session?.id ?? '')).toEqual(['Hello', 'Begun', 'outcome'])
  const stopped = await post({ ...HELLO, stream: true }, 'mine')
  session?.tasks.stop()
  expect(await stopped.text()).toContain('"code":"cancelled"')
  const closed = await post({ ...HELLO, stream: true })
  bench.settings.api = false
  await api().review()
  expect([await closed.text(), api().status.url]).toEqual([expect.stringContaining('server_closed'), null])
})

test('a pause holds a call until it is lifted', async () => {
  const { post, bench } = await apiBench()
  const pass = vi.spyOn(bench.fleet.host.gate, 'pass')
  bench.fleet.setPaused(true)
  const sent = post(HELLO)
  await expect.poll(() => pass).toHaveBeenCalled()
  expect(bench.engine.requests).toEqual([])
  bench.fleet.setPaused(false)
  expect((await sent).status).toBe(200)
})

test('a busy port is reported, and taken once it is free', async () => {
  const { api, bench } = await apiBench()
  const other = createServer().listen(0, '127.0.0.1')
  await once(other, 'listening')
  const { port } = other.address() as AddressInfo
  bench.settings.api_port = port
  await api().review()
  expect(api().status).toMatchObject({
    url: null,
    error: `Port ${port} is in use by another program. Choose another port.`,
  })
  await once(other.close(), 'close')
  await api().review()
  expect(api().status).toMatchObject({ url: `http://127.0.0.1:${port}/v1`, error: null })
})

test("a request that is no sound HTTP gets OpenAI's error shape, and a refusal names its session", async () => {
  const { api, post } = await apiBench()
  const port = Number(new URL(api().status.url ?? '').port)
  const cases: [head: string, status: number, code: string][] = [
    ['GET /v1/models HTTP/1.1\r\nconnection: close', 400, 'invalid_request'],
    ['Hello', 400, 'invalid_request'],
    [`GET /v1/models HTTP/1.1\r\nx-session-id: ${'x'.repeat(17_000)}`, 431, 'request_too_large'],
  ]
  for (const [head, status, code] of cases) {
    const socket = connect(port, '127.0.0.1')
    socket.write(`${head}\r\n\r\n`)
    expect(await text(socket)).toMatch(new RegExp(`^HTTP/1.1 ${status} .*"code":"${code}"`, 's'))
  }
  expect((await post('{', 'mine')).headers.get('x-session-id')).toBe('mine')
})

test('a call that stands alone is work, which a chore gives way to', async () => {
  const hold = Promise.withResolvers<void>()
  const { post, bench } = await apiBench([{ text: 'Hi.' }, { text: 'Begun', hold: hold.promise }])
  await (await post(HELLO, 'mine')).text()
  const signals: AbortSignal[] = []
  async function run(_session: unknown, signal: AbortSignal): Promise<void> {
    signals.push(signal)
    await once(signal, 'abort')
  }
  const end = startChores(bench.fleet, [{ name: 'title', afterTask: () => true, run }], () => undefined)
  bench.fleet.redraw()
  const standing = () => [bench.fleet.advancing, signals.map(({ aborted }) => aborted)]
  const reply = await post({ ...HELLO, stream: true })
  expect(standing()).toEqual([true, [true]])
  hold.resolve()
  await reply.text()
  expect(standing()).toEqual([false, [true, false]])
  await end()
})
