import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { type Question, queryFile } from '../../../main/documents/tables/query.ts'
import { encodeText } from '../../../main/workspace/encoding.ts'
import { isDoubt } from '../../../shared/documents.ts'
import { xlsx } from '../../support/documents.ts'
import { temporaryFolder } from '../tools/bench.ts'

const SUM = 'SELECT sum(amount) FROM sales'

async function ask(file: string | Buffer, sql = SUM, more: Question = {}, name = 'sales.csv') {
  const { tables, notes } = await queryFile(name, Buffer.from(file), { sql, ...more })
  return {
    rows: tables[0]?.rows,
    value: tables[0]?.rows[0]?.[0],
    notes,
    doubts: notes.filter(isDoubt).join('\n'),
  }
}

const savedFile = fc.record({
  sales: fc.array(
    fc.record({
      who: fc.constantFrom('Åsa', 'Café, Bar', 'A; B', 'Say "hi"', 'TotalEnergies', 'two\nlines'),
      cents: fc.oneof(
        fc.integer({ min: -999_999, max: 999_999_999 }),
        fc.nat(9999).map((whole) => whole * 100),
      ),
    }),
    { minLength: 1, maxLength: 8 },
  ),
  separator: fc.constantFrom(',', ';', '\t', '|'),
  decimal: fc.constantFrom('.', ','),
  thousands: fc.constantFrom('', 'mark', '\u00a0', "'"),
  currency: fc.constantFrom('', ' €'),
  encoding: fc.constantFrom('utf-8', 'utf-16le', 'utf-16be', 'legacy'),
  bom: fc.boolean(),
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  title: fc.constantFrom<string[][]>(
    [],
    [['Sales, by shop']],
    [['Sales', ''], []],
    [['Account', '4711'], []],
  ),
  total: fc.constantFrom(null, 'Total', 'Summe'),
  hint: fc.boolean(),
})

test('however a CSV is saved, it gives the sum of a clean one, or names its doubt', async () => {
  let doubted = 0
  await fc.assert(
    fc.asyncProperty(savedFile, async ({ sales, separator, decimal, thousands, currency, ...saved }) => {
      const group = thousands === 'mark' ? { '.': ',', ',': '.' }[decimal] : thousands
      const money = (cents: number): string =>
        (cents / 100).toLocaleString('en-US').replace(/[.,]/g, (mark) => (mark === '.' ? decimal : group)) +
        currency
      const sum = sales.reduce((all, { cents }) => all + cents, 0)
      const lines = [
        ...saved.title,
        ['shop', 'amount'],
        ...sales.map(({ who, cents }) => [who, money(cents)]),
        ...(saved.total ? [[saved.total, money(sum)]] : []),
      ].map((cells) =>
        cells
          .map((cell) =>
            cell.includes(separator) || /["\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell,
          )
          .join(separator),
      )
      const text = [...(saved.hint ? [`sep=${separator}`] : []), ...lines, ''].join(saved.lineEnd)
      const bom = saved.encoding.startsWith('utf-16') || (saved.bom && saved.encoding === 'utf-8')
      const bytes = encodeText(text, { name: saved.encoding, bom }) as Buffer
      const first = await ask(bytes)
      if (first.doubts) {
        doubted++
        expect(first.doubts).toMatch(/in amount, ".+" in row \d+ was read as .+, but may mean/)
      }
      const { value } = first.doubts ? await ask(bytes, SUM, { decimal }) : first
      expect(value).toBeCloseTo(sum / 100, 3)
    }),
    { seed: 8, numRuns: 400 },
  )
  expect(doubted).toBeLessThan(40)
})

test.for<[string, string, number]>([
  ['one column of decimal commas', 'amount\n1,5\n2,25\n', 3.75],
  ['one column under a title', 'Sales\namount\n1\n2\n', 3],
  ['accounting negatives and missing values', 'a,amount\nx,$10.50\ny,(2.50)\nz,1-\nw,n/a\n', 7],
  ['subtotals', 'a,amount\nx,1\ny,2\nSubtotal,3\nz,4\nSubtotal,4\nGrand total,7\n', 7],
  ['a total with no label', 'a,amount\nx,1\ny,2\n,3\n', 3],
  ['a repeated header and a footer', 'a,amount\nx,1\na,amount\ny,2\n\nMade by hand\n', 3],
  ['a firm with Total in its name', 'firm,land,amount\nShell,UK,1\nTotal Oil,FR,5\nEni,IT,2\n', 8],
  ['a table in a fence', '```csv\namount\n1\n2\n```\n', 3],
  ['an unnamed index column', ',amount\n0,5\n1,6\n', 11],
  ['semicolons inside a file of commas', 'a,amount,tags\nx,1,p;q\ny,2,r;s\n', 3],
])('%s gives the right sum', async ([, file, sum]) => {
  expect(await ask(file)).toMatchObject({ value: sum, doubts: '' })
})

test.for<[string, string, RegExp]>([
  ['1.234 with semicolons', 'a;amount\nx;1.234\n', /"1\.234" in row 2 was read as 1234, but may mean 1\.234/],
  ['both decimal marks', 'a;amount\nx;1,5\ny;2,5\nz;2.5\n', /"2\.5" in row 4 could not be read/],
  ['an unquoted comma', 'a,amount\nx,1,200.50\ny,3\nz,4\n', /Row 2 .*more cells than the header/],
  ['a total that does not add up', 'a,amount\nx,1\ny,2\nTotal,4\n', /Row 4 .*looks like a total/],
  ['a total under another name', 'a,amount\nx,1\ny,2\nYhteensä,3\n', /Row 4 .*may be a total/],
  ['units', 'a;amount\nx;1,5 kg\ny;2 kg\n', /amount holds text such as "1,5 kg"/],
  ['two currencies', 'a,amount\nx,$1\ny,€2\n', /mixes currencies/],
])('%s is named as a doubt', async ([, file, doubt]) => {
  expect((await ask(file)).doubts).toMatch(doubt)
})

test('dates compare as dates where their order is certain, and are named where it is not', async () => {
  const latest = 'SELECT max(day) FROM sales'
  expect((await ask('day,n\n31/01/2024,1\n01/02/2024,1\n', latest)).value).toBe('2024-02-01')
  expect((await ask('day,n\n03/01/2024,1\n01/02/2024,1\n', latest)).doubts).toContain(
    'day or the month first',
  )
})

test('codes keep their zeros, division keeps its fraction, and certain names are mended', async () => {
  const file = 'Zip,Unit Price,n\n00501,7,2\n'
  const sql = "SELECT zip, unit_price / n, 'unit_price' FROM sales.csv"
  expect((await ask(file, sql)).rows).toEqual([['00501', 3.5, 'unit_price']])
  await expect(ask(file, 'SELECT cost FROM sales')).rejects.toThrow(
    'sales(Zip text, "Unit Price" number, n number)',
  )
})

test('a value that is taken for a table does not stand for all the rows', async () => {
  const file = 'kind,amount\nFood,2\nRent,5\n'
  expect((await ask(file, 'SELECT sum(amount) FROM data')).rows).toEqual([[7]])
  await expect(ask(file, 'SELECT sum(amount) FROM food')).rejects.toThrow("FROM sales WHERE kind = 'food'")
})

test('each sheet is a table of exact numbers, less its title and its total', async () => {
  const day = { value: 45352, format: 'd-mmm' }
  const file = xlsx({
    'Q1 sales': [
      ['Report'],
      ['day', 'shop', 'amount'],
      [day, 1, { value: 1.25, format: '0' }],
      [day, 1, 2],
      ['Total', '', { value: 3.25, formula: 'SUM(C3:C4)' }],
    ],
    Shops: [
      ['id', 'name'],
      [1, 'Oslo'],
    ],
  })
  const sql = 'SELECT name, day, sum(amount) FROM Q1_sales JOIN Shops ON id = shop'
  const { rows, notes } = await ask(file, sql, {}, 'book.xlsx')
  expect(rows).toEqual([['Oslo', '2024-03-01', 3.25]])
  expect(notes).toEqual([
    expect.stringContaining('Row 1 ("Report")'),
    expect.stringContaining('Row 5 ("Total, 3.25")'),
  ])
})

test('SQL changes nothing and reaches no file', async () => {
  const folder = temporaryFolder()
  const path = join(folder, 'made.db')
  const refusals = {
    [`ATTACH '${path}' AS other`]: 'only reads',
    [`/* select */ VACUUM INTO '${path}'`]: 'only reads',
    [`SELECT 1; VACUUM INTO '${path}'`]: 'more than one statement',
    [`SELECT load_extension('${path}')`]: 'not authorized',
    'PRAGMA temp_store = FILE': 'only reads',
    'WITH t AS (SELECT 1) DELETE FROM sales RETURNING *': 'only reads',
  }
  for (const [sql, cause] of Object.entries(refusals))
    await expect(ask('amount\n1\n', sql)).rejects.toThrow(cause)
  expect(readdirSync(folder)).toEqual([])
})
