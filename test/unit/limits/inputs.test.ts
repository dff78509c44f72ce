import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { readInput } from '../../../main/cli/input.ts'
import { requestSchema } from '../../../main/handover/protocol.ts'
import { SettingsFile } from '../../../main/settings/settings-file.ts'
import { commandSchema } from '../../../shared/commands.ts'
import { parseInput } from '../../../shared/input-limits.ts'
import { settingsSchema } from '../../../shared/settings.ts'
import { writeConfig } from '../../support/folders.ts'
import { NEVER } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'
import { createBench, temporaryFolder } from '../tools/bench.ts'

type Shape = z.core.JSONSchema.JSONSchema

/** The places in a schema that take a value of any size. What it does not understand counts as one. */
function unbounded(schema: z.ZodType): string[] {
  function walk(part: unknown, path: string): string[] {
    const shape = part as Shape
    const options = shape.anyOf ?? shape.oneOf
    if (options) return options.flatMap((option) => walk(option, path))
    if ('const' in shape || shape.enum || shape.maxLength !== undefined) return []
    if ([shape.type].flat().every((type) => /^(number|integer|boolean|null)$/.test(type ?? ''))) return []
    if (shape.type === 'array')
      return [...(shape.maxItems === undefined ? [path] : []), ...walk(shape.items, `${path}[]`)]
    if (shape.type !== 'object') return [path]
    if (shape.propertyNames)
      return [
        ...(shape.maxProperties === undefined ? [path] : []),
        ...walk(shape.propertyNames, `${path}{key}`),
        ...walk(shape.additionalProperties, `${path}{}`),
      ]
    const name = path || ((shape.properties?.type as Shape | undefined)?.const ?? '')
    return [
      ...(shape.additionalProperties ? [`${name}.*`] : []),
      ...Object.entries(shape.properties ?? {}).flatMap(([key, value]) => walk(value, `${name}.${key}`)),
    ]
  }
  return walk(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), '')
}

const x = (length: number): string => 'x'.repeat(length)

test('no command of a window, no request of the command line and no setting takes a text or a list of any size', () => {
  expect([commandSchema, requestSchema, settingsSchema].flatMap(unbounded)).toEqual([])
})

test('the search for them finds each sort, however deep it lies', () => {
  const inner = z.looseObject({
    text: z.string().nullish(),
    list: z.array(z.string().max(1)).default([]),
    items: z.array(z.union([z.int(), z.url()])).max(1),
    map: z.record(z.string(), z.unknown()),
    bytes: z.instanceof(Uint8Array),
  })
  expect(unbounded(z.object({ type: z.literal('a'), b: inner }))).toEqual(
    ['*', 'text', 'list', 'items[]', 'map', 'map{key}', 'map{}', 'bytes'].map((place) => `a.b.${place}`),
  )
})

const many = (count: number, value: unknown): object =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, value]))
const start = { type: 'session.start', project: null, mode: 'auto', text: 'Hi' }

// biome-ignore format: a table
test.each<[string, number, (size: number) => object]>([
  ['The prompt is longer than 1,000,000 characters. Shorten it, or attach it as a file.', 1_000_000, (size) => ({ ...start, text: x(size) })],
  ['The title is longer than 200 characters. Shorten it.', 200, (size) => ({ type: 'session.rename', session: 's', title: x(size) })],
  ['The reply is longer than 100,000 characters. Shorten it.', 100_000, (size) => ({ type: 'ask.answer', session: 's', askId: 'a', answer: { kind: 'reply', text: x(size) } })],
  ['project must be at most 32,768 characters.', 32_768, (size) => ({ ...start, project: x(size) })],
  ['memories must have at most 2,000 entries.', 2_000, (size) => ({ ...start, memories: many(size, 'mute') })],
  ['memories must be at most 255 characters.', 255, (size) => ({ ...start, memories: { [x(size)]: 'mute' } })],
  ['children_hide must be at most 200 characters.', 200, (size) => ({ type: 'settings.update', patch: { children_hide: [x(size)] } })],
  ['A file can have at most 50 MB.', 50_000_000, (size) => ({ type: 'attachment.add-bytes', session: null, source: 'paste', name: 'a', bytes: new Uint8Array(size) })],
])('a command is taken at its limit and refused past it: %s', (message, limit, command) => {
  expect(() => parseInput(commandSchema, command(limit))).not.toThrow()
  expect(() => parseInput(commandSchema, command(limit + 1))).toThrow(expect.objectContaining({ message }))
})

test('standard input that never ends is refused once it has passed the limit', async () => {
  const endless = new Readable({
    read() {
      this.push('ж'.repeat(1_000))
    },
  })
  await expect(readInput(endless, 'note', 4_000)).rejects.toThrow('The note is longer than 4,000 characters.')
})

test('config.yaml is neither read nor written past 1 MB, and a long list or text in it is named', async () => {
  const folder = temporaryFolder()
  const file = new SettingsFile(folder)
  writeFileSync(join(folder, 'config.yaml'), `#${x(1_000_000)}`)
  expect(file.read().error).toMatch(/it must be a file of at most 1 MB\.$/)
  writeFileSync(join(folder, 'config.yaml'), `#${x(999_990)}\n`)
  await expect(file.update({ theme: 'dark' })).rejects.toThrow('would grow past its limit of 1 MB')
  expect(file.read().error).toBeNull()
  writeConfig(folder, { kinds: { mine: { instructions: x(100_001) } } })
  expect(file.read().error).toMatch(/line 1: kinds.mine.instructions must be at most 100,000 characters\.$/)
  writeConfig(folder, { children_hide: Object.keys(many(1_001, null)) })
  expect(file.read().error).toMatch(/line 1: children_hide must have at most 1,000 entries\.$/)
  writeConfig(folder, { editor: x(2_001) })
  expect(file.read().error).toMatch(/line 1: editor must be at most 2,000 characters, not "x{60}"\.$/)
})

test("a tool's argument past its limit is an invalid call that states the limit", async () => {
  const bench = createBench('unrestricted')
  expect((await bench.run('read', { path: x(32_769) })).text).toBe(
    'Invalid call: path is too long: the limit is 32768 characters. Expected read(path, offset?, limit?).',
  )
  const options = Object.keys(many(101, null))
  expect((await bench.run('ask-user', { question: 'Which?', options })).text).toContain(
    'the limit is 100 items',
  )
  expect((await bench.run('write', { path: 'a.txt', content: x(100_000) })).status).toBe('ok')
})

test('a queue takes 100 prompts or 2,000,000 characters, and has room again after a cancel', () => {
  const bench = scriptedFleet()
  bench.engine.reply = () => ({ hold: NEVER })
  const full = 'The queue is full: it holds 100 prompts, or 2,000,000 characters.'
  const { tasks, log } = bench.start('Long')
  const [first = ''] = Array.from({ length: 100 }, (_, index) => tasks.send(`Prompt ${index}`))
  expect(() => tasks.send('One more')).toThrow(full)
  tasks.cancel(first)
  tasks.send('One more')
  expect(log.state.queue).toHaveLength(100)

  const other = bench.start('Long').tasks
  other.send(x(1_000_000))
  other.send(x(1_000_000))
  expect(() => other.send('x')).toThrow(full)
})
