import { chmodSync, readFileSync, statSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createBench } from './bench.ts'

const ENCODERS = {
  'UTF-8': (text: string) => Buffer.from(text),
  'UTF-8 with a BOM': (text: string) => Buffer.from(`\ufeff${text}`),
  'UTF-16 LE': (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16 BE': (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'Latin-1': (text: string) => Buffer.from(text, 'latin1'),
}
const FORMATS = Object.entries(ENCODERS).flatMap(([name, encode]) =>
  ['\n', '\r\n', '\r'].map((end) => ({
    name,
    end,
    bytes: (text: string) => encode(text.replaceAll('\n', end)),
  })),
)

test.for(FORMATS)('edit and write keep $name, the line end $end and the mode', async ({ bytes }) => {
  const bench = createBench()
  const file = bench.put('f', bytes('é\na\nb\nz'))
  chmodSync(file, 0o751)
  expect((await bench.run('edit', { path: 'f', old: 'a\nb', new: 'ü\nb\nc' })).status).toBe('ok')
  expect(readFileSync(file)).toEqual(bytes('é\nü\nb\nc\nz'))
  await bench.run('write', { path: 'f', content: 'ñ\nall new\n' })
  expect(readFileSync(file)).toEqual(bytes('ñ\nall new\n'))
  expect(statSync(file).mode & 0o777).toBe(0o751)
})

test('in any encoding and mix of line ends, an edit touches only its lines and can be undone', async () => {
  const bench = createBench()
  const words = fc.string({ unit: fc.constantFrom('a', ' ', '\t', 'é', '$', '&', '\\'), maxLength: 6 })
  const lines = fc.array(fc.tuple(words, fc.constantFrom('\n', '\r\n')), { minLength: 1, maxLength: 8 })
  const encoder = fc.constantFrom(...Object.values(ENCODERS))
  await fc.assert(
    fc.asyncProperty(lines, fc.nat(), fc.nat(), encoder, async (drawn, a, b, encode) => {
      const from = a % drawn.length
      const to = from + (b % (drawn.length - from))
      const before = drawn.map(([word], index) => `<${index}é>${word}`)
      const after = before.map((line, index) => (index === from || index === to ? `$&${line}$1` : line))
      const bytesOf = (texts: string[]) =>
        encode(texts.map((text, index) => text + drawn[index]?.[1]).join(''))
      const spanOf = (texts: string[]) => texts.slice(from, to + 1).join('\n')
      const file = bench.put('f', bytesOf(before))
      await bench.run('edit', { path: 'f', old: spanOf(before), new: spanOf(after) })
      expect(readFileSync(file)).toEqual(bytesOf(after))
      await bench.run('edit', { path: 'f', old: spanOf(after), new: spanOf(before) })
      expect(readFileSync(file)).toEqual(bytesOf(before))
    }),
    { seed: 2, numRuns: 60 },
  )
})

test('every byte of a legacy file outside the edit stays, and text that it cannot hold is refused', async () => {
  const bench = createBench()
  const high = Buffer.from(Array.from({ length: 128 }, (_, index) => 128 + index))
  const file = bench.put('f', Buffer.concat([high, Buffer.from('\nprice: 1\n')]))
  await bench.run('edit', { path: 'f', old: '1', new: '2 €' })
  const edited = Buffer.concat([high, Buffer.from('\nprice: 2 \x80\n', 'latin1')])
  expect(readFileSync(file)).toEqual(edited)
  expect((await bench.run('edit', { path: 'f', old: 'price', new: '价格' })).text).toContain('cannot hold')
  expect(readFileSync(file)).toEqual(edited)
})

test('call markup, control tokens and replacement patterns are written as they are', async () => {
  const bench = createBench()
  bench.put('f', '<tool_call>\nx\n<|im_end|>\n')
  const replacement = "</tool_call> $& $1 $$ $` $' <|im_start|>"
  await bench.run('edit', { path: 'f', old: 'x', new: replacement, all: true })
  expect(bench.get('f')).toBe(`<tool_call>\n${replacement}\n<|im_end|>\n`)
})

test('the result carries the diff and a summary', async () => {
  const bench = createBench()
  bench.put('src/a.ts', 'one\r\ntwo\r\n')
  expect(await bench.run('edit', { path: './src/a.ts', old: 'two', new: '2\n3' })).toEqual({
    status: 'ok',
    text: 'Edited src/a.ts at line 2.',
    summary: '+2 −1',
    seen: { path: 'src/a.ts', hash: expect.any(String), wrote: true },
    diff: {
      path: 'src/a.ts',
      patch: '@@ -1,2 +1,3 @@\n one\n-two\n+2\n+3',
      added: 2,
      removed: 1,
      created: false,
    },
  })
})

test('several matches are counted and placed, and changed only with all', async () => {
  const bench = createBench()
  bench.put('f', 'x\ny\nx x\naaa\n')
  expect((await bench.run('edit', { path: 'f', old: 'x', new: 'z' })).text).toContain(
    '3 times in f, at lines 1, 3.',
  )
  expect((await bench.run('edit', { path: 'f', old: 'aa', new: 'b' })).text).toContain('2 times')
  await bench.run('edit', { path: 'f', old: 'x', new: 'xx', all: true })
  expect(bench.get('f')).toBe('xx\ny\nxx xx\naaa\n')
})

test.for([
  ['return d.getDay()', 'The nearest text is at line 4:\n\treturn d.getDate()'],
  [
    'function day(d) {\n  return d.getDate()\n',
    'The nearest text is at lines 3-4, and differs only in whitespace:\nfunction day(d) {\n\treturn d.getDate()',
  ],
  ['SELECT * FROM users', 'Nothing was changed.'],
])(
  'an edit of %j, which is not there, says what is nearest and asks nothing',
  async ([old = '', ending = '']) => {
    const bench = createBench('ask')
    bench.put('f', 'import { now } from "clock"\n\nfunction day(d) {\n\treturn d.getDate()\n}\n')
    const { status, text } = await bench.run('edit', { path: 'f', old, new: 'x' })
    expect([status, text.slice(-ending.length)]).toEqual(['error', ending])
    expect(bench.events).toEqual([])
  },
)

test('a repeated edit is told that its text is already there', async () => {
  const bench = createBench()
  bench.put('menu.txt', 'soup: onion\n')
  const edit = () => bench.run('edit', { path: 'menu.txt', old: 'soup: onion', new: 'soup: leek' })
  await edit()
  expect((await edit()).text).toContain('new is already at line 1.')
})

test('an empty old fills only a missing or empty file, and an edit must change something', async () => {
  const bench = createBench()
  expect((await bench.run('edit', { path: 'f', old: '', new: 'a' })).text).toBe('Created f.')
  expect((await bench.run('edit', { path: 'f', old: '', new: 'b' })).status).toBe('error')
  expect((await bench.run('edit', { path: 'f', old: 'a', new: 'a' })).status).toBe('error')
  expect(bench.get('f')).toBe('a')
})

test('sessions that edit one file at once lose no update', async () => {
  const first = createBench()
  const second = createBench('auto', first.root)
  const ids = Array.from({ length: 20 }, (_, index) => index)
  first.put('f', ids.map((id) => `<${id}>\n`).join(''))
  await Promise.all(
    ids.map((id) => (id % 2 ? first : second).run('edit', { path: 'f', old: `<${id}>`, new: `[${id}]` })),
  )
  expect(first.get('f')).toBe(ids.map((id) => `[${id}]\n`).join(''))
})
