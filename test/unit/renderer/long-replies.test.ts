import { expect, test } from 'vitest'
import { rowsOf } from '../../../renderer/transcript/rows.ts'
import { longFence, MAX_PIECE_CHARS, splitMarkdown } from '../../../renderer/transcript/split-markdown.ts'
import { SampleText } from '../../support/sample-text.ts'

const sample = new SampleText(1)
const CODE = sample.code(3000)
const TABLE_HEAD = '| a | b |\n| - | - |\n'

test.each([
  ['sections', sample.markdown(200_000)],
  ['one list', sample.list(2500)],
  ['one nested list', `- all\n${sample.list(2500).replace(/^/gm, '  ')}`],
  ['one line', sample.words(30_000)],
  ['one word', '😀'.repeat(100_000)],
  ['one fence', `Here:\n\`\`\`ts\n${CODE}\n\`\`\`\nThat is all.`],
  ['an open fence in a list', `- Here:\n  \`\`\`ts\n${CODE}`],
  [
    'code that looks like a definition',
    `\`\`\`ts\n  [key: string]: 1\n\`\`\`\n\n${sample.markdown(200_000)}`,
  ],
])('200 KB of %s is parsed in small pieces that stay as they are while it grows', (_shape, text) => {
  const pieces = splitMarkdown(text)
  expect(pieces.join('')).toBe(text)
  const parsed = pieces.filter((piece) => longFence(piece) === null)
  expect(Math.max(...parsed.map(({ length }) => length))).toBeLessThan(2.1 * MAX_PIECE_CHARS)
  expect(pieces.every((piece) => piece.isWellFormed())).toBe(true)
  const earlier = splitMarkdown(text.slice(0, 150_000)).slice(0, -1)
  expect(pieces.slice(0, earlier.length)).toEqual(earlier)
})

test('a long fence gives its code and language, less its indentation', () => {
  expect(longFence(`\`\`\`ts\n${CODE}\n\`\`\`\n`)).toEqual({ language: 'ts', code: CODE })
  expect(longFence(`  ~~~\n${CODE.replace(/^/gm, '  ')}`)).toEqual({ language: '', code: CODE })
  expect(longFence(`\`\`\`\nshort\n\`\`\`\n${CODE}`)).toBeNull()
})

test('each piece of a long table has its head, and no row is lost', () => {
  const rows = Array.from({ length: 2000 }, (_, row) => `| ${row} | x |\n`).join('')
  const pieces = splitMarkdown(TABLE_HEAD + rows)
  expect(pieces.length).toBeGreaterThan(4)
  expect(pieces.filter((piece) => !piece.startsWith(TABLE_HEAD))).toEqual([])
  expect(pieces.join('').replaceAll(TABLE_HEAD, '')).toBe(rows)
})

test('a definition keeps a short text whole, and shows as text in a long one', () => {
  expect(splitMarkdown('See [a].\n\n[a]: http://x')).toHaveLength(1)
  expect(splitMarkdown(`${sample.markdown(20_000)}[^1]: A note.`).at(-1)).toBe('\\[^1]: A note.')
})

test('an ordinary reply is one row, and a long one is many with keys of their own', () => {
  const reply = (text: string) =>
    rowsOf({ key: 'm:text', kind: 'text', messageId: 'm', text, streaming: false })
  expect(reply(sample.markdown(2000))).toMatchObject([{ key: 'm:text', first: true, last: true }])
  const text = sample.markdown(200_000)
  const rows = reply(text)
  expect(rows.flatMap(({ pieces }) => pieces).join('')).toBe(text)
  expect(new Set(rows.map(({ key }) => key)).size).toBe(rows.length)
  expect(Math.max(...rows.map(({ pieces }) => pieces.join('').length))).toBeLessThan(MAX_PIECE_CHARS)
})
