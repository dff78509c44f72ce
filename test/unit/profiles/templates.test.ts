import { readdirSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { exampleMessages } from '../../../main/engine/profiles/generic-example.ts'
import { TOOL_SPECS } from '../../../main/tools/built-in.ts'
import type { JsonObject, Message } from '../../../shared/messages.ts'
import { ASK, folder, frame, load, profileOf, promptOf, READ, reply, result, user } from './conversations.ts'

function forTemplate(message: Message): JsonObject {
  const calls = message.role === 'assistant' ? message.calls : []
  const written = calls.map(({ name, arguments: args }) => ({
    type: 'function',
    function: { name, arguments: args },
  }))
  return { role: message.role, content: message.text, ...(calls.length > 0 && { tool_calls: written }) }
}

describe.each([
  ['Qwen3.5-4B', 'qwen-xml'],
  ['Qwen3-Coder', 'qwen-xml'],
  ['Qwen-Qwen3-0.6B', 'hermes'],
  ['Qwen-Qwen2.5-7B-Instruct', 'hermes'],
])('%s', (name, family) => {
  const rendered = (messages: Message[], thinking: boolean) =>
    load(name).render([{ role: 'system', content: frame.system }, ...messages.map(forTemplate)], {
      tools: frame.tools,
      reply: true,
      thinking,
    })
  // Templates drop the thoughts of earlier turns, even empty ones. Flotilla keeps what the model saw.
  const thoughtless = (text: string) => text.replaceAll('<think>\n\n</think>\n\n', '')

  test(`takes the ${family} profile`, () => expect(profileOf(load(name)).name).toBe(family))

  test.each([true, false])('has the opening of its template, with thinking %s', (thinking) => {
    expect(promptOf(profileOf(load(name)), [user('Hi')], thinking)).toBe(rendered([user('Hi')], thinking))
  })

  test.each([
    ['a call and its result', [user('Hi'), reply('', READ), result('one\ntwo')]],
    [
      'text, two calls and two results',
      [user('Hi'), reply('Looking.', READ, ASK), result('one'), result('two')],
    ],
    [
      'an answer and a second prompt',
      [user('Hi'), reply('', READ), result('one'), reply('Done.'), user('More')],
    ],
    ['a prompt straight after a result', [user('Hi'), reply('', READ), result('one'), user('Stop that')]],
  ])('writes %s as its template does', (_what, messages) => {
    expect(thoughtless(promptOf(profileOf(load(name)), messages, true))).toBe(
      thoughtless(rendered(messages, true)),
    )
  })

  test('reads back the calls that its template writes', () => {
    const whole = rendered([user('Hi'), reply('Looking.', READ, ASK), result('one')], false)
    const written = whole.slice(
      whole.indexOf('Looking.'),
      whole.lastIndexOf('</tool_call>') + '</tool_call>'.length,
    )
    const parser = profileOf(load(name)).parser(frame.tools, '')
    expect([...parser.push(written), ...parser.end('stop')]).toEqual([
      { type: 'text', text: 'Looking.' },
      ...[READ, ASK].map(({ id: _id, ...call }) => ({ type: 'call', call })),
    ])
  })
})

test.each([
  ['Qwen3.5-4B', 0.6, 0.7],
  ['Qwen-Qwen3-0.6B', 0.6, 0.7],
  ['Qwen3-Coder', 0.7, 0.7],
  ['google-gemma-4-31B-it', 1, 1],
  ['openai-gpt-oss-120b', 1, 1],
])('%s samples at %d with thinking and at %d without', (name, ...temperatures) => {
  const { sampling } = profileOf(load(name))
  expect([sampling(true).temperature, sampling(false).temperature]).toEqual(temperatures)
})

describe('the generic profile', () => {
  test.each([
    'meta-llama-Llama-3.2-3B-Instruct',
    'microsoft-Phi-3.5-mini-instruct',
    'google-gemma-2-2b-it',
    'ibm-granite-granite-3.3-2B-Instruct',
  ])('wraps turns as the template of %s does', (name) => {
    const template = load(name)
    const profile = profileOf(template)
    const messages = [user('Hi'), reply('', READ), result('one'), reply('Done.'), user('More')]
    const prompt = promptOf(profile, messages, true)
    const system = prompt.slice(
      prompt.indexOf(frame.system),
      prompt.indexOf('</tool_call>') + '</tool_call>'.length,
    )
    const turns: { role: string; content: string }[] = []
    for (const each of [exampleMessages(frame.tools), messages])
      for (const [index, message] of each.entries()) {
        const role = message.role === 'assistant' ? 'assistant' : 'user'
        const content = profile.body(message, frame.tools, each.slice(0, index))
        const last = turns.at(-1)
        // A note shares the turn of its prompt.
        if (last?.role === role) last.content += `\n\n${content}`
        else turns.push({ role, content })
      }
    // Gemma 2 has no system role.
    const all = name.includes('gemma')
      ? turns.with(0, { role: 'user', content: `${system}\n\n${turns[0]?.content}` })
      : [{ role: 'system', content: system }, ...turns]
    expect(profile.name).toBe('generic')
    expect(prompt).toBe(template.render(all, { reply: true, now: frame.createdAt }))
  })

  test("prints the frame's date, not today's", () => {
    expect(profileOf(load('meta-llama-Llama-3.2-3B-Instruct')).opening(frame, true)).toMatch(
      /Today Date: 1[456] Feb 2020/,
    )
  })

  test('shows no example of a tool that the frame lacks, and uses no grammar without tools', () => {
    const profile = profileOf(load('microsoft-Phi-3.5-mini-instruct'))
    const readOnly = { ...frame, tools: TOOL_SPECS.filter(({ name }) => name === 'read') }
    expect(profile.opening(readOnly, true)).not.toMatch(/"name": "(edit|write|shell)"/)
    expect(promptOf(profile, [user('Hi')], true, { ...frame, tools: [] })).not.toContain('tool')
    expect(profile.grammar([])).toBeNull()
  })
})

test('every chat template that comes with llama.cpp gives a whole prompt, but for three that are refused', () => {
  const unusable = readdirSync(folder())
    .filter((file) => file.endsWith('.jinja'))
    .flatMap((file) => {
      try {
        const prompt = promptOf(
          profileOf(load(file.replace('.jinja', ''))),
          [user('Ahoy'), reply('', READ), result('Land')],
          true,
        )
        return ['Ahoy', 'Land', 'ask-user'].every((part) => prompt.includes(part)) &&
          !prompt.includes('FLOTILLA')
          ? []
          : file
      } catch (error) {
        expect(String(error)).toContain('chat template cannot be used')
        return file
      }
    })
  expect(unusable).toEqual([
    'ByteDance-Seed-OSS.jinja',
    'fireworks-ai-llama-3-firefunction-v2.jinja',
    'tencent-Hy3.jinja',
  ])
})
