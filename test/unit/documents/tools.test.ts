import { readFileSync } from 'node:fs'
import { Transformer } from '@napi-rs/image'
import { expect, test } from 'vitest'
import { forgetDocuments, openDocument } from '../../../main/documents/cache.ts'
import { withheld } from '../../../main/engine/profiles/generic-guidance.ts'
import { compoundFile, docx, type PdfPage, paragraph, pdf, pptx, xlsx } from '../../support/documents.ts'
import { pngOf } from '../../support/pictures.ts'
import { createBench } from '../tools/bench.ts'

const SLOW = { timeout: 60_000 }

test('a long document is read in parts that leave nothing out', SLOW, async () => {
  const bench = createBench()
  const pages = [1, 2, 3].map((page) =>
    Array.from({ length: 30 }, (_, line) => `Clause ${page}.${line} is binding`),
  )
  bench.put('lease', pdf(pages.map((lines) => ({ lines }))))
  const parts: string[] = []
  for (let offset = 1; offset > 0; ) {
    const { text } = await bench.run('read', { path: 'lease', offset }, { maxChars: 1400 })
    parts.push(text)
    offset = Number(/read with offset (\d+) continues/.exec(text)?.[1] ?? 0)
  }
  expect(parts.join('\n').match(/^Clause.*/gm)).toEqual(pages.flat())
  expect(parts[0]).toMatch(/^\[Page 1\]\n.*from pages 1-2 of 3\..*The rest is about \d+ tokens\.\]$/s)
  expect(parts[1]).toMatch(/^\[Page 2, continued\]\n/)
  expect(parts.at(-1)).toMatch(/It is the end\.\]$/)
  expect((await bench.run('read', { path: 'lease', offset: 94 })).text).toContain('has 93 lines')
})

test('a document is parsed once, until it changes or a session is erased', SLOW, async () => {
  const bench = createBench()
  const source = { path: bench.put('a.docx', docx(paragraph('One'))), name: 'a.docx' }
  const open = () => openDocument(source, { signal: new AbortController().signal, output() {} })
  const first = await open()
  expect(await open()).toBe(first)
  bench.put('a.docx', docx(paragraph('Another')))
  const second = await open()
  expect(second.content.parts[0]?.text).toBe('Another')
  forgetDocuments()
  expect(await open()).not.toBe(second)
})

test('only the scanned pages go through OCR, upright, when a reader comes to them', SLOW, async () => {
  const words =
    '<text x="20" y="70" font-size="36" font-family="DejaVu Sans, Arial">The walrus pays the rent</text>'
  const upright = pngOf(600, 120, `<rect width="100%" height="100%" fill="#fff"/>${words}`)
  const rgba = new Transformer(new Transformer(upright).rotate(8).pngSync()).rawPixelsSync()
  const data = rgba.filter((_, index) => index % 4 === 0)
  const scan: PdfPage = { picture: { data, width: 120, height: 600 }, rotate: 90, lines: ['Stamp 7'] }
  const bench = createBench()
  bench.put('mixed.pdf', pdf([{ lines: ['Typed'] }, scan]))
  const said: string[] = []
  const listening = { output: (text: string) => void said.push(text) }

  expect((await bench.run('read', { path: 'mixed.pdf', limit: 2 }, listening)).text).toContain(
    '1 page of it may need OCR',
  )
  expect(said).toEqual([])
  expect((await bench.run('search', { pattern: 'walrus' }, listening)).text).toBe(
    'mixed.pdf:4:[Page 2] The walrus pays the rent',
  )
  expect((await bench.run('read', { path: 'mixed.pdf' }, listening)).text).toBe(
    '[Page 1]\nTyped\n[Page 2, scanned: OCR can misread]\nThe walrus pays the rent\nStamp 7',
  )
  expect(said).toEqual(['Reading scanned page 2 of 2 in mixed.pdf with OCR'])
})

test(
  'search finds text in documents, under the rules for text files, and names what it could not read',
  SLOW,
  async () => {
    const bench = createBench()
    const letter = docx(paragraph('A walrus (big)'))
    bench.put('notes.txt', 'walrus\n')
    bench.put('a.PDF', pdf([{ lines: ['Seals'] }, { lines: ['The Walrus'] }]))
    bench.put('c.xlsx', xlsx({ Zoo: [['walrus', 2]] }))
    bench.put('d.pptx', pptx([{ text: 'Title', notes: 'walrus' }]))
    for (const path of ['b.docx', 'ignored.docx', 'private/e.docx', '.ssh/f.docx']) bench.put(path, letter)
    bench.put('old.doc', compoundFile('WordDocument'))
    bench.put('private/locked.docx', compoundFile('EncryptedPackage'))
    bench.put('~$b.docx', 'lock')
    bench.put('.gitignore', 'ignored.docx\n')
    bench.rules = [{ id: 'private', tool: ['read'], path: 'private/**', verdict: 'deny' }]

    expect((await bench.run('search', { pattern: 'walrus' })).text.split('\n')).toEqual([
      'notes.txt:1:walrus',
      'a.PDF:4:[Page 2] The Walrus',
      'b.docx:2:[Page 1] A walrus (big)',
      'c.xlsx:2:[Sheet 1: Zoo] walrus | 2',
      'd.pptx:3:[Slide 1] Notes: walrus',
      expect.stringMatching(/^\[Not searched: old\.doc is an old Word file[^/]*\]$/),
    ])
    expect((await bench.run('search', { pattern: 'Walrus', glob: '*.docx' })).summary).toBe('no matches')
    expect((await bench.run('search', { pattern: '(big', path: 'b.docx' })).text).toMatch(
      /^b\.docx:2:.*\n.*plain text/,
    )
  },
)

test('write and edit leave a document as it is, and make none', async () => {
  const bench = createBench()
  const bytes = pdf([{ lines: ['Lease'] }])
  const paths = [bench.put('a.pdf', bytes), bench.put('unnamed', bytes)]
  for (const path of [...paths, 'new.docx'])
    expect((await bench.run('write', { path, content: 'x' })).text).toContain('plain text would ruin')
  for (const path of paths) {
    expect((await bench.run('edit', { path, old: 'Lease', new: 'Sale' })).status).toBe('error')
    expect(readFileSync(path)).toEqual(bytes)
  }
})

test('query describes a file, says which rows it left out, and obeys the rules for read', SLOW, async () => {
  const bench = createBench()
  const file = `shop,amount\n${'Oslo,2\n'.repeat(300)}`
  bench.put('2024 sales.csv', file)
  const path = '2024 sales.csv'
  expect((await bench.run('query', { path })).text).toBe(
    'Table t_2024_sales(shop text, amount number), 300 rows. It starts:\nOslo | 2\nOslo | 2\nOslo | 2',
  )
  const { text, query } = await bench.run('query', { path, sql: 'SELECT * FROM sales' }, { maxChars: 600 })
  expect(text).toContain(`Only the first ${query?.tables[0]?.rows.length} rows fit`)
  bench.rules = [{ id: 'no-sales', tool: ['read'], path: '*.csv', verdict: 'deny' }]
  expect((await bench.run('query', { path })).status).toBe('denied')
})

test('Stop ends a query that would never end', SLOW, async () => {
  const bench = createBench()
  bench.put('a.csv', 'n\n1\n')
  const sql = 'WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT count(*) FROM up'
  const stopped = await bench.run('query', { path: 'a.csv', sql }, { signal: AbortSignal.timeout(200) })
  expect(stopped.status).toBe('cancelled')
})

test('a small model is offered query only once a file of tables is named', () => {
  const barred = (text: string) => withheld([{ id: '1', role: 'user', source: 'prompt', text }], ['query'])
  expect(barred('Fix the test')).toContain('query')
  expect(barred('Sum Sales.CSV')).not.toContain('query')
})
