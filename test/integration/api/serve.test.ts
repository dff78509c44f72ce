import OpenAI from 'openai'
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions'
import { expect, onTestFinished, test } from 'vitest'
import { assets } from '../../support/assets.ts'
import { cli } from '../../support/cli.ts'
import { makeFolders, writeConfig } from '../../support/folders.ts'
import { API_TOKEN, startServe } from '../../support/serve.ts'

const parameters = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] }
const tools = [
  { type: 'function', function: { name: 'weather', description: 'The weather now.', parameters } } as const,
]

async function serving(...args: string[]) {
  const folders = makeFolders()
  writeConfig(folders.dataDir, { context: 1024, slots: 1, titles: false, recaps: false })
  const server = await startServe(folders, args)
  onTestFinished(async () => {
    await server.stop()
    folders.remove()
  })
  return { folders, server, client: new OpenAI({ baseURL: server.url, apiKey: API_TOKEN, maxRetries: 0 }) }
}

test('the official client streams, calls a tool and reads cached tokens from a real model', async () => {
  const { client, folders } = await serving('--model', assets.smol17b, '--infer-sessions')
  const messages: ChatCompletionMessageParam[] = [{ role: 'user', content: 'What is the weather in Oslo?' }]
  const pieces: string[] = []
  let evaluated = 0
  while (pieces.length === 0 && messages.length < 7) {
    const { choices, usage } = await client.chat.completions
      .stream({ model: '', messages, tools, max_tokens: 64, stream_options: { include_usage: true } })
      .on('content', (piece) => pieces.push(piece))
      .finalChatCompletion()
    expect(usage?.prompt_tokens_details?.cached_tokens).toBe(evaluated)
    evaluated = usage?.total_tokens ?? 0
    for (const call of choices[0]?.message.tool_calls ?? []) {
      messages.push(
        { role: 'assistant', tool_calls: [call] },
        { role: 'tool', tool_call_id: call.id, content: 'Snow and a strong wind' },
      )
    }
  }
  expect(messages[1]).toMatchObject({
    tool_calls: [{ function: { name: 'weather', arguments: '{"city":"Oslo"}' } }],
  })
  expect(pieces.length).toBeGreaterThan(1)
  expect(pieces.join('')).toMatch(/snow/i)
  const { stdout } = await cli(folders, ['sessions', '--json'])
  expect(JSON.parse(String(stdout))).toMatchObject([{ id: expect.stringMatching(/^auto-/), mark: 'idle' }])
})

test("the grammar holds a small model to a client's own schema, under a name that Flotilla has too", async () => {
  const { client } = await serving('--model', assets.smol135m)
  const schema = {
    $defs: { cell: { type: 'object', properties: { row: { enum: [1, 2] } }, required: ['row'] } },
    properties: { at: { $ref: '#/$defs/cell' }, on: { anyOf: [{ type: 'boolean' }, { type: 'null' }] } },
    required: ['at', 'on'],
  }
  const { choices } = await client.chat.completions.create({
    model: '',
    messages: [{ role: 'user', content: 'Hello' }],
    tools: [
      { type: 'function', function: { name: 'write', parameters: schema, strict: true } },
      { type: 'function', function: { name: 'read', parameters: { additionalProperties: true } } },
    ],
    tool_choice: { type: 'function', function: { name: 'write' } },
  })
  const args = expect.stringMatching(/^{"at":{"row":[12]},"on":(true|false|null)}$/)
  expect(choices[0]?.message.tool_calls).toMatchObject([{ function: { name: 'write', arguments: args } }])
})

test('serve owns its folder, takes a run, frees the slot of a client that hangs up, and ends on a signal', async () => {
  const { client, folders, server } = await serving('--model', assets.denseTiny)
  const messages = [{ role: 'user', content: 'Hello' } as const]
  for await (const chunk of await client.chat.completions.create({
    model: '',
    messages,
    stream: true,
    max_tokens: 1000,
  }))
    if (Object.values(chunk.choices[0]?.delta ?? {}).join('') !== 'assistant') break

  const other = makeFolders()
  onTestFinished(other.remove)
  const model = ['--model', assets.denseTiny]
  const [run, twice, busy] = await Promise.all([
    cli(folders, ['run', '--kind', 'chat', '--max-output', '16', '--max-turns', '1', '--json', 'Hi']),
    cli(folders, ['serve', ...model]),
    cli(other, ['serve', '--port', new URL(server.url).port, ...model]),
  ])
  expect(run.stdout).toMatch(/"type":"result".*"output":[1-9]/)
  expect(twice).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('in use by "flotilla serve"') })
  expect(busy).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('in use by another program') })
  expect(await server.stop()).toMatchObject({
    exitCode: 0,
    stdout: server.url,
    stderr: expect.not.stringContaining(API_TOKEN),
  })
})
