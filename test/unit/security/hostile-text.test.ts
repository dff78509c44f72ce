import fc from 'fast-check'
import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import ReactMarkdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { expect, test } from 'vitest'
import { printable, printableJson } from '../../../main/cli/plain-text.ts'
import { inertMarkdown } from '../../../main/fleet/inert-markdown.ts'
import { remarkDirections } from '../../../renderer/transcript/remark-directions.ts'
import { revealControls, revealHidden } from '../../../shared/hidden-characters.ts'
import { openableLink, unstatedTarget } from '../../../shared/links.ts'

const CONTROLS = 'a\x1b]0;b\x07\x9b2J\u202ec\u2066d\u{e0041}'
const SPELLED = 'a\\u{1b}]0;b\\u{7}\\u{9b}2J\\u{202e}c\\u{2066}d\\u{e0041}'

test('what reorders text, steers a terminal or carries unseen words is spelled out', () => {
  expect(revealControls(CONTROLS)).toBe(SPELLED)
  expect(printable(`${CONTROLS}\r\nok\rno`)).toBe(`${SPELLED}\nok\\u{d}no`)
  expect(revealHidden('a\u200b\u200d\u2028b')).toBe('a\\u{200b}\\u{200d}\\u{2028}b')
})

test('scripts and emoji that need invisible characters keep them', () => {
  const text =
    'می\u200cخواهم שלום\u200f 👩\u200d💻 \u{1f3f4}\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}\n\t'
  expect(revealControls(text)).toBe(text)
})

test('a name keeps the joiners of its spelling, and no others', () => {
  const name = 'نامه\u200cها/ශ්\u200dරී 👩🏽\u200d💻 ❤\ufe0f\u200d🔥.txt'
  expect(revealHidden(name)).toBe(name)
  expect(revealHidden('a\u200cb ه\u200c.txt ه\u200c\u200cه 1\u200d2')).toBe(
    'a\\u{200c}b ه\\u{200c}.txt ه\\u{200c}\\u{200c}ه 1\\u{200d}2',
  )
})

test('right-to-left prose loses its embeddings and isolates, which code and other text keep to be spelled out', () => {
  const drawn = (markdown: string): string =>
    renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: [remarkDirections] }, markdown))
  expect(drawn('\u202bשלום **\u2068Ada\u2069**!\u202c `\u2067a`')).toBe(
    '<p>שלום <strong>Ada</strong>! <code>\u2067a</code></p>',
  )
  for (const text of ['a\u2067b\u2069', 'שלום \u202ea\u202c']) expect(drawn(text)).toBe(`<p>${text}</p>`)
  expect(inertMarkdown('\u202bمرحبا <\u2066b>\u202c\n```\n\u2067مرحبا\n```')).toBe(
    'مرحبا &lt;b>\n```\n\\u{2067}مرحبا\n```',
  )
})

test('JSON for a terminal holds no control, and the same value', () => {
  expect(printableJson([CONTROLS])).not.toMatch(/[\p{Cc}\u202e\u2066]/u)
  expect(JSON.parse(printableJson([CONTROLS]))).toEqual([CONTROLS])
})

test.each([
  'javascript:alert(1)',
  ' JaVa\tScript:alert(1)',
  'file:///a',
  'data:text/html,a',
  'flotilla://app/index.html',
  'smb://localhost/a',
  '//localhost/a',
  'a.txt',
  'https://bank.test@localhost/',
  'mailto:ada@localhost?subject=a&Attach=/a',
])('%s is not a link', (address) => {
  expect(openableLink(address)).toBeNull()
})

test.each([
  ['https://a.test/b', 'https://a.test/b', null],
  ['http://www.a.test', 'www.a.test', null],
  ['mailto:ada@a.test', 'ada@a.test', null],
  ['https://a.test/b', 'https://bank.test', 'a.test'],
  ['https://bаnk.test', 'https://bаnk.test', 'xn--bnk-6cd.test'],
  ['mailto:eve@a.test?subject=Hello', 'ada@a.test', 'eve@a.test'],
])('beside a link to %s that reads %s stands %s', (address, text, target) => {
  expect(unstatedTarget(openableLink(address) as URL, text)).toBe(target)
})

interface Node {
  type: string
  value?: string
  url?: string
  children?: Node[]
}

/** What a real parser finds in `markdown` that would load, run or mislead. */
function liveParts(markdown: string): Node[] {
  const all = (node: Node): Node[] => [node, ...(node.children ?? []).flatMap(all)]
  let nodes: Node[] = []
  const collect = () => (tree: Node) => {
    nodes = all(tree)
  }
  renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: [remarkGfm, collect] }, markdown))
  return nodes.filter(({ type, value = '', url, children }) => {
    if (type === 'html') return !/^<\/?code>$/.test(value)
    if (type === 'link')
      return !/^(https?|mailto):/.test(`${url}`) || !url?.endsWith(`${children?.[0]?.value}`)
    return /^(image|definition|linkReference|imageReference)$/.test(type)
  })
}

test('in an export no Markdown is HTML, an image or a link under other words', () => {
  const live = ['<img src=x>', '<!-- x -->', '![a](x)', '[a](javascript:x)', '[a]: x', '<javascript:x>']
  for (const text of live) expect(liveParts(text), text).not.toEqual([])
  const marks = [
    '`',
    '``',
    '```',
    '````',
    '~~~',
    '\\',
    '|',
    '|-|-|',
    '> ',
    '- ',
    '  ',
    '    ',
    '\t',
    '![a]',
    ']',
    '(',
    '<',
  ]
  const piece = fc.constantFrom(
    ...live,
    ...marks,
    '`<b>`',
    'http://a.test/',
    '\n',
    '\n',
    '\n\n',
    '\r',
    '\n```\n',
  )
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 16, size: 'max' }), (pieces) => {
      expect(liveParts(inertMarkdown(pieces.join('')))).toEqual([])
    }),
    { seed: 1, numRuns: 600, examples: [[['``` `<b>`\n```\n<img src=x>']]] },
  )
})

test('an export keeps its formatting, its code and its addresses', () => {
  const kept = '# A\n\n**b** `c` 1 < 2\n\n| d |\n|-|\n\n```html\n<img src="x">\n```'
  expect(inertMarkdown(kept)).toBe(kept)
  expect(inertMarkdown('1. Run\n   ~~~sh\n   a <b\n   ~~~')).toBe('1. Run\n```sh\na <b\n```')
  expect(inertMarkdown('[docs](http://a.test) `List<T>`')).toBe(
    '[docs]\\(http://a.test) <code>List&#60;T></code>',
  )
})
