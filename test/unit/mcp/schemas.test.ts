import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { offerOf } from '../../../main/extensions/mcp/offer.ts'
import { fitted, shownSchema } from '../../../main/extensions/mcp/schema.ts'
import type { Json, JsonObject } from '../../../shared/messages.ts'
import { AWKWARD_ARGUMENTS, AWKWARD_SCHEMA } from '../../support/mcp.ts'
import { frame, load, profileOf, reply } from '../profiles/conversations.ts'
import { parse } from '../profiles/replies.ts'

const specOf = (schema: Json, name = 'mcp__test__mirror') => ({
  name,
  description: 'Mirrors.',
  parameters: shownSchema(schema),
})
const MIRROR = specOf(AWKWARD_SCHEMA)
const GATEWAY = offerOf([MIRROR], 100).specs

const { schema: anySchema } = fc.letrec<{ schema: Json; members: JsonObject }>((tie) => ({
  members: fc.dictionary(
    fc.constantFrom('items', 'type', 'keys', 'a b', 'properties', 'length'),
    tie('schema'),
    { maxKeys: 3 },
  ),
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<Json>(
      true,
      {},
      { $ref: '#' },
      { $ref: '#/nowhere' },
      { enum: [] },
      { enum: ['a', 1, null], default: 1 },
    ),
    fc.record({
      type: fc.constantFrom<Json>('string', 'array', 'object', 'null', ['number', 'array'], 'odd'),
    }),
    fc.record({ anyOf: fc.array(tie('schema'), { maxLength: 2 }) }),
    fc.record({ type: fc.constant('array'), items: tie('schema') }),
    fc.record({ type: fc.constant('object'), properties: tie('members') }),
  ),
}))

describe.each([
  'Qwen3.5-4B',
  'Qwen3-Coder',
  'Qwen-Qwen3-0.6B',
  'google-gemma-4-31B-it',
  'openai-gpt-oss-120b',
  'microsoft-Phi-3.5-mini-instruct',
])('under the template of %s', (name) => {
  const profile = profileOf(load(name))

  test('an awkward schema shows each of its arguments', () => {
    const opening = profile.opening({ ...frame, tools: [MIRROR] }, false)
    for (const key of Object.keys(AWKWARD_ARGUMENTS)) expect(opening).toContain(key)
    expect(opening).not.toContain('$ref')
  })

  test('any schema can be rendered', () => {
    const renders = fc.property(anySchema, anySchema, (top, inner) => {
      const tools = [
        specOf(top),
        specOf({ properties: { items: inner, other: top } }, 'mcp__test__other'),
        ...GATEWAY,
      ]
      expect(profile.opening({ ...frame, tools }, false)).toContain('mcp__test__other')
    })
    fc.assert(renders, { seed: 20_261_225, numRuns: 40 })
  })

  test.each([
    { name: MIRROR.name, arguments: AWKWARD_ARGUMENTS },
    { name: MIRROR.name, arguments: { id: 'seven', label: null, tags: 'one' } as JsonObject },
    { name: 'mcp-call', arguments: { tool: 'mirror', arguments: AWKWARD_ARGUMENTS } },
  ])('a call to $name is read back as it was written', (call) => {
    const tools = [MIRROR, ...GATEWAY]
    const written = profile.body(reply('', { id: '', ...call }), tools, [])
    expect(parse(profile.parser(tools, ''), written).calls).toEqual([call])
  })
})

test('what a model wrote as text, or as null for nothing, is given as the schema wants it', () => {
  const given = {
    id: '7',
    level: '3',
    owner: '{"nickname": 5, "age": "40"}',
    exact: 'True',
    rows: null,
    label: null,
  }
  expect(fitted(given, MIRROR.parameters)).toEqual({
    id: '7',
    level: 3,
    owner: { nickname: '5', age: 40 },
    exact: true,
    label: null,
  })
})

test('references that multiply without end give a schema of bounded size', () => {
  const step = (to: number) => ({ $ref: `#/$defs/${to}` })
  const $defs = Array.from({ length: 40 }, (_, at) => ({
    allOf: [step(at + 1), step(at + 1)],
    properties: { a: step(at + 1), b: step(at + 1) },
  }))
  expect(JSON.stringify(shownSchema({ ...step(0), $defs })).length).toBeLessThan(50_000)
})

test('a small server keeps its schemas beside a large one, and a thousand tools cost no more than a few', () => {
  const many = Array.from({ length: 1000 }, (_, index) => specOf(AWKWARD_SCHEMA, `mcp__large__tool${index}`))
  const { specs, offer } = offerOf([...many, MIRROR], 8192)
  expect(specs.map(({ name }) => name)).toEqual([MIRROR.name, 'mcp-schema', 'mcp-call'])
  expect(specs[1]?.description).toContain('large (1000 tools)')
  expect(offer.tokens).toBeLessThan(820)
})
