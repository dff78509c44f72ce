import OpenAI from 'openai'
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions'
import { expect, onTestFinished, test } from 'vitest'
import { LocalApi } from '../../../main/api/local-api.ts'
import { assets } from '../../support/assets.ts'
import { localCore } from '../../support/local-core.ts'

const parameters = { type: 'object', properties: { city: { type: 'string' }, days: { type: 'integer' } } }
const tools = [{ type: 'function', function: { name: 'weather', parameters } } as const]
/** The engine writes the start of a forced call, and the script goes on after the mark. */
const ARGUMENTS =
  '‖<parameter=city>\nOslo\n</parameter>\n<parameter=days>\n2\n</parameter>\n</function>\n</tool_call>'

test('a hybrid model reads only the new tail of a history with no thoughts, grouped or not, also after a restart', async () => {
  const bench = localCore({
    settings: { model: assets.hybridTiny, context: 1024, slots: 1, api: true, api_port: 0 },
    scripts: { 'Weather?': [ARGUMENTS, 'It is cold.\n</think>\n\nSnow.', 'Done.\n</think>\n\nYes.'] },
  })
  let api = new LocalApi(bench.fleet, () => undefined)
  onTestFinished(() => api.close())
  const messages: ChatCompletionMessageParam[] = [{ role: 'user', content: 'Weather?' }]
  async function ask(more: object, headers = {}) {
    await api.review()
    const client = new OpenAI({ baseURL: api.status.url, apiKey: api.status.token, maxRetries: 0 })
    const { choices, usage } = await client.chat.completions.create(
      { model: '', messages, tools, ...more },
      { headers },
    )
    return {
      message: choices[0]?.message,
      cached: usage?.prompt_tokens_details?.cached_tokens,
      total: usage?.total_tokens,
    }
  }

  const first = await ask({ tool_choice: { type: 'function', function: { name: 'weather' } } })
  expect(first.message?.tool_calls).toMatchObject([
    { function: { name: 'weather', arguments: '{"city":"Oslo","days":2}' } },
  ])
  const call = {
    id: 'mine',
    type: 'function',
    function: { name: 'weather', arguments: '{"days": 2, "city": "Oslo"}' },
  } as const
  messages.push(
    { role: 'assistant', tool_calls: [call] },
    { role: 'tool', tool_call_id: 'mine', content: '-3' },
  )
  const second = await ask({})
  expect(second).toMatchObject({
    cached: first.total,
    message: { content: 'Snow.', reasoning_content: 'It is cold.' },
  })

  await api.close()
  await bench.restart()
  api = new LocalApi(bench.fleet, () => undefined)
  messages.push({ role: 'assistant', content: 'Snow.' }, { role: 'user', content: 'Sure?' })
  expect((await ask({}, { 'x-session-id': 'named' })).cached).toBe(second.total)
})
