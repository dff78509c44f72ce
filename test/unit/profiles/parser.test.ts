import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { CUT_OFF_CALL } from '../../../main/engine/engine.ts'
import { AnswerParser } from '../../../main/engine/profiles/answer-parser.ts'
import { spacedJson } from '../../../main/engine/profiles/json-call.ts'
import { TaggedParser } from '../../../main/engine/profiles/tagged-parser.ts'
import { TOOL_SPECS } from '../../../main/tools/built-in.ts'
import type { JsonObject } from '../../../shared/messages.ts'
import { callsWith, chunked, madeOf, PLAIN, parse, prose, RUNS, sizes } from './replies.ts'

const tagged = (inThought = false) => new TaggedParser({ tools: TOOL_SPECS, inThought })

const xml = (name: string, args: JsonObject) =>
  `<tool_call>\n<function=${name}>\n${Object.entries(args)
    .map(
      ([key, value]) =>
        `<parameter=${key}>\n${typeof value === 'string' ? value : spacedJson(value)}\n</parameter>\n`,
    )
    .join('')}</function>\n</tool_call>`
const json = (name: string, args: JsonObject) =>
  `<tool_call>\n${spacedJson({ name, arguments: args })}\n</tool_call>`
const answer = (text: string) =>
  `<tool_call>${spacedJson([{ name: 'answer', arguments: { text } }])}</tool_call>`

const TAGS = ['<tool_call>', '</tool_call>', '<think>', '</think>', '<|im_end|>', '</parameter>.']
const value = madeOf(...PLAIN, ...TAGS, xml('read', { path: 'x', limit: 2 }), json('read', { path: 'x' }))
const call = callsWith(value)

describe.each([
  ['XML', xml],
  ['JSON', json],
])('%s calls', (_format, write) => {
  test('any reply is read back exactly, however it is chunked', () => {
    fc.assert(
      fc.property(
        prose,
        prose,
        fc.array(call, { maxLength: 3 }),
        fc.boolean(),
        sizes,
        (thought, text, calls, opened, lengths) => {
          const markup = calls.map((made) => write(made.name, made.arguments)).join('\n')
          const reply = `${opened ? '' : '<think>\n'}${thought}\n</think>\n\n${text}\n\n${markup}`
          expect(parse(tagged(opened), chunked(reply, lengths))).toEqual({
            thought: thought.trim(),
            text: text.trim(),
            calls,
          })
        },
      ),
      RUNS,
    )
  })

  test('a call cut off anywhere never runs with other arguments, and never shows as text', () => {
    fc.assert(
      fc.property(call, fc.nat(), (made, at) => {
        const markup = write(made.name, made.arguments)
        const reply = parse(tagged(), markup.slice(0, 1 + (at % (markup.length - 1))), 'length')
        expect(reply.text).toBe('')
        expect(reply.calls.map(({ broken }) => broken)).toEqual([CUT_OFF_CALL])
      }),
      RUNS,
    )
  })

  test('a whole call before one that is cut off still runs', () => {
    const reply = parse(
      tagged(),
      `${write('read', { path: 'a' })}\n${write('write', { path: 'b', content: 'long' }).slice(0, -30)}`,
      'length',
    )
    expect(reply.calls).toMatchObject([
      { name: 'read', arguments: { path: 'a' } },
      { name: 'write', broken: CUT_OFF_CALL },
    ])
  })

  test('a thought that is never closed gives the calls that end it', () => {
    const reply = parse(tagged(true), `Let me look.\n${write('read', { path: 'a' })}\n`)
    expect(reply).toMatchObject({ text: '', calls: [{ name: 'read', arguments: { path: 'a' } }] })
  })

  test('a call that a thought only weighs does not run', () => {
    const weighed = `I could do\n${write('shell', { command: 'rm -r .' })}\nbut no.`
    expect(parse(tagged(true), weighed).calls).toEqual([])
    expect(parse(tagged(true), `${weighed}</think>Done.`)).toMatchObject({ text: 'Done.', calls: [] })
  })

  test('a call is named while it is still being written', () => {
    const parser = tagged()
    parser.push(`Writing.\n${write('write', { path: 'a', content: 'long' }).slice(0, -30)}`)
    expect(parser.pendingTool).toBe('write')
  })
})

test('chunking changes nothing, also for replies that are a jumble of tags', () => {
  const jumble = madeOf(
    ...PLAIN,
    ...TAGS,
    '<',
    '`',
    '<function=read>',
    '</function>',
    '<parameter=path>',
    '</parameter>',
    '<tool',
    '_call>',
    '{"name": "read"}',
  )
  fc.assert(
    fc.property(
      jumble,
      fc.boolean(),
      fc.constantFrom('stop', 'length'),
      sizes,
      (reply, opened, finish, lengths) => {
        expect(parse(tagged(opened), chunked(reply, lengths), finish)).toEqual(
          parse(tagged(opened), reply, finish),
        )
      },
    ),
    { ...RUNS, numRuns: 5000 },
  )
})

test('text streams before the reply ends', () => {
  const parser = tagged(true)
  expect(parser.push('Hm')).toEqual([{ type: 'thought', text: 'Hm' }])
  expect(parser.push('</think>\n\nIf a <')).toEqual([{ type: 'text', text: 'If a' }])
  expect(parser.push(' b')).toEqual([{ type: 'text', text: ' < b' }])
})

test.each([
  ['no closing tag', '<tool_call>\n{"name": "read", "arguments": {"path": "a"}}'],
  ['a trailing comma', '<tool_call>{"name": "read", "arguments": {"path": "a",},}</tool_call>'],
  ['arguments as a string', '<tool_call>{"name": "read", "arguments": "{\\"path\\": \\"a\\"}"}</tool_call>'],
  ['"parameters" for "arguments"', '<tool_call>{"name": "read", "parameters": {"path": "a"}}</tool_call>'],
  ['no opening tag', '<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>'],
  ['no </function>', '<tool_call>\n<function=read>\n<parameter=path>\na\n</parameter>\n</tool_call>'],
  ['one line', '<tool_call><function=read><parameter=path>a</parameter></function></tool_call>'],
])('a call with %s is recovered', (_fault, reply) => {
  expect(parse(tagged(), reply)).toEqual({
    text: '',
    thought: '',
    calls: [{ name: 'read', arguments: { path: 'a' } }],
  })
})

test.each([
  [
    'an open string',
    '<tool_call>{"name": "write", "arguments": {"path": "a", "content": "par',
    /JSON ends before/,
  ],
  [
    'an unescaped quote',
    '<tool_call>{"name": "write", "arguments": {"content": "say "hi" }} now"}}</tool_call>',
    /not valid/,
  ],
  [
    'an open string in arguments that are a string',
    json('read', {}).replace('{}', JSON.stringify(`{"path": "${'a'.repeat(99)}`)),
    /not valid/,
  ],
  [
    'no last </parameter>',
    '<tool_call>\n<function=read>\n<parameter=path>\na\n</function>\n</tool_call>',
    /ends before/,
  ],
  [
    'a quote that ends it early',
    json('write', { content: 'a = {b: {c: QUOTE}};\nmore' }).replace('QUOTE', '"'),
    /ends before its closing tag/,
  ],
  ['no name', '<tool_call>{"arguments": {}}</tool_call>', /"name" and "arguments"/],
  ['an open value', '<tool_call>\n<function=write>\n<parameter=content>\npar', /ends before/],
  [
    'an argument twice',
    xml('read', { path: 'a' }).replace('</function>', '<parameter=path>b</parameter></function>'),
    /twice/,
  ],
  ['another syntax', '<tool_call>\nread(path="a")\n</tool_call>', /not in the format/],
  ['nothing after its tag', '<tool_call>', /not in the format/],
])('a call with %s is broken, says why, and is no answer', (_fault, reply, why) => {
  expect(parse(tagged(), reply)).toMatchObject({ text: '', calls: [{ broken: expect.stringMatching(why) }] })
})

test('whatever pieces of XML calls a file holds, it is written whole or not at all, and nothing quoted runs', () => {
  const quoted = xml('shell', { command: 'rm -r .' })
  const content = madeOf(
    'text\n',
    '<tool_call>\n',
    // A stray closer and then a stray opener would be two calls to the letter, so this one is closed.
    '<function=NAME>\n...\n</function>\n',
    '</parameter>\n',
    '</function>\n',
    '</tool_call>\n',
    `${quoted}\n`,
  )
  fc.assert(
    fc.property(content, (text) => {
      const args = { path: 'a', content: `${text}end` }
      const runnable = parse(tagged(), xml('write', args)).calls.filter(({ broken }) => !broken)
      expect([[], [{ name: 'write', arguments: args }]]).toContainEqual(runnable)
    }),
    { ...RUNS, numRuns: 5000 },
  )
})

test.each([
  '<function={name}>\n{params}\n</function>\n</tool_call>\nmore',
  'a\n</parameter>\n</function>\n</tool_call>\nmore',
])('a write that is cut off after the quoted closer in %j does not run', (content) => {
  const reply = parse(tagged(), xml('write', { path: 'a', content }).replace(/more[\s\S]*/, 'mo'), 'length')
  expect(reply).toMatchObject({ text: '', calls: [{ broken: CUT_OFF_CALL }] })
})

test('prose that mentions the tag is an answer', () => {
  const text = 'The file has a <tool_call> tag, and `<tool_call>{"name": "x"}` too.'
  expect(parse(tagged(), text)).toEqual({ text, thought: '', calls: [] })
})

describe("the generic profile's replies", () => {
  test('an answer streams as its text, however it is chunked', () => {
    fc.assert(
      fc.property(value, sizes, (text, lengths) => {
        expect(parse(new AnswerParser(TOOL_SPECS), chunked(answer(text), lengths))).toEqual({
          text: text.trim(),
          thought: '',
          calls: [],
        })
      }),
      RUNS,
    )
  })

  test('any other call is a call, however it is chunked', () => {
    fc.assert(
      fc.property(call, sizes, (made, lengths) => {
        const reply = `<tool_call>${spacedJson([made])}</tool_call>`
        expect(parse(new AnswerParser(TOOL_SPECS), chunked(reply, lengths))).toEqual({
          text: '',
          thought: '',
          calls: [made],
        })
      }),
      RUNS,
    )
  })

  test('an answer that is cut off keeps its words, and escapes are decoded', () => {
    const reply = answer('X').replace(/X.*/, 'caf\\u00e9 \\ud83d\\udc4b and\\')
    expect(parse(new AnswerParser(TOOL_SPECS), [...reply], 'length').text).toBe('café 👋 and')
  })
})
