import fc from 'fast-check'
import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import ReactMarkdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { expect, test } from 'vitest'
import { highlight } from '../../../renderer/code/highlight.ts'
import { parseDiff } from '../../../renderer/code/parse-diff.ts'
import { splitMarkdown } from '../../../renderer/transcript/split-markdown.ts'
import { plainOutput } from '../../../renderer/ui/output.ts'

test('a diff’s lines are numbered from their hunk, also those that look like a file header', () => {
  const lines = parseDiff(
    '@@ -9,2 +10,2 @@\n same\r\n--- gone\n+++ new\n\\ No newline at end of file\n@@ -40 +41 @@\n+x\n',
  )
  expect(lines.map(({ kind, number, text }) => [kind, number, text])).toEqual([
    ['hunk', null, '@@ -9,2 +10,2 @@'],
    ['same', 10, 'same'],
    ['removed', 10, '-- gone'],
    ['added', 11, '++ new'],
    ['remark', null, 'No newline at end of file'],
    ['hunk', null, '@@ -40 +41 @@'],
    ['added', 41, 'x'],
  ])
  expect(parseDiff('')).toEqual([])
})

test('output loses colour codes and the earlier states of a redrawn line', () => {
  expect(plainOutput('\x1b[32mok\x1b[0m\r\n10%\r90%\n')).toBe('ok\n90%')
})

test('Markdown is cut between blocks, never inside a list or a fence', () => {
  expect(splitMarkdown('a\n\n1. b\n\n2. c\n\n```\nx\n\ny\n```\n\nd')).toEqual([
    'a\n\n1. b\n\n2. c\n\n',
    '```\nx\n\ny\n```\n\n',
    'd',
  ])
})

test('the pieces of Markdown read as the whole does', () => {
  const html = (text: string): string =>
    renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: [remarkGfm] }, text)).replaceAll(
      '\n',
      '',
    )
  const line = fc.constantFrom(
    '',
    '',
    '',
    'text',
    '# h',
    '- a',
    '1. b',
    '  more',
    '    code',
    '> q',
    '```',
    '```js',
    '````',
    '~~~',
    '  ```',
    '    ```',
    '- ```',
    '[x]',
    '[x]: /y',
    '|a|\n|-|',
  )
  fc.assert(
    fc.property(fc.array(line, { maxLength: 12, size: 'max' }), (lines) => {
      const text = lines.join('\n')
      expect(splitMarkdown(text).map(html).join('')).toBe(html(text))
    }),
    { numRuns: 300, seed: 1 },
  )
})

test('colouring keeps every character, and leaves an unknown language plain', async () => {
  const code = '\nconst a = "é"\r\n\n  // done\n'
  const spans = (await highlight(code, 'TS')) ?? []
  expect(spans.map((span) => span.text).join('')).toBe(code)
  expect(new Set(spans.map((span) => span.color)).size).toBeGreaterThan(2)
  expect(await highlight(code, 'klingon')).toBeNull()
})
