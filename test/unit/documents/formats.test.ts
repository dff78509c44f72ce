import { randomBytes } from 'node:crypto'
import { strToU8, zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { numberFormat } from '../../../main/documents/office/number-format.ts'
import { readContent } from '../../../main/documents/open.ts'
import { compoundFile, docx, paragraph, pdf, pptx, xlsx } from '../../support/documents.ts'

async function textsOf(name: string, bytes: Buffer): Promise<string[]> {
  return (await readContent(name, bytes)).parts.map(({ text }) => text.trim())
}

test('a PDF gives each page, with its columns apart', async () => {
  const file = pdf([{ lines: ['Lease', ['Rent', '1 200']] }, { lines: ['Signed'] }])
  expect(await textsOf('a.pdf', file)).toEqual(['Lease\nRent | 1 200', 'Signed'])
})

test('a DOCX gives its clause numbers, tables, notes and header, and no deleted text', async () => {
  const clause = (text: string, level: number) =>
    paragraph(text, `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`)
  const level = (at: number, format: string, text: string) =>
    `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`
  const file = docx(
    [
      clause('Rent', 0),
      clause('Monthly', 1),
      clause('Term', 0),
      clause('A year', 1),
      '<w:p><w:del><w:r><w:t>Ten</w:t></w:r></w:del><w:ins><w:r><w:t>Five</w:t></w:r></w:ins><w:r><w:footnoteReference w:id="2"/></w:r></w:p>',
      '<w:p><w:r><w:br w:type="page"/></w:r></w:p><w:p><w:r><w:lastRenderedPageBreak/><w:t>Fees</w:t></w:r></w:p>',
      `<w:tbl><w:tr><w:tc>${paragraph('Keys &amp; locks')}</w:tc><w:tc>${paragraph('40')}</w:tc></w:tr></w:tbl>`,
    ].join(''),
    {
      numbering: `<w:abstractNum w:abstractNumId="0">${level(0, 'upperRoman', '%1.')}${level(1, 'lowerLetter', '(%2)')}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
      footnotes: `<w:footnote w:id="2">${paragraph('Working days')}</w:footnote>`,
      header: paragraph('Draft'),
    },
  )
  expect(await textsOf('a.docx', file)).toEqual([
    '[header: Draft]\nI. Rent\n(a) Monthly\nII. Term\n(a) A year\nFive [footnote: Working days]',
    'Fees\nKeys & locks | 40',
  ])
})

test('an XLSX gives dates, formats and the results of formulas, and says where there is none', async () => {
  const row = [
    { value: 45352, format: 'dd/mm/yy' },
    '',
    { value: 0.1 + 0.2, formula: 'A2+A3' },
    { formula: 'C1*2' },
  ]
  const { parts } = await readContent('a.xlsx', xlsx({ Costs: [row], Empty: [] }))
  expect(parts).toEqual([
    { title: 'Costs', text: '2024-03-01 |  | 0.3 | =C1*2 (not calculated)' },
    { title: 'Empty', text: '' },
  ])
})

test.for<[string, number, string]>([
  ['0.0%', 0.125, '12.5%'],
  ['#,##0.00\\ [$€-407]', -1234.5, '-1,234.50 €'],
  ['_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', 7, '$7.00'],
  ['00000', 501, '00501'],
  ['0 "days"', 3, '3 days'],
  ['[$-409]m/d/yy\\ h:mm\\ AM/PM;@', 45352.75, '2024-03-01 18:00'],
  ['[h]:mm', 1.5, '36:00'],
])('the format %s shows %d as %s', ([code, value, shown]) => {
  expect(numberFormat(code, false).show(value)).toBe(shown)
})

test('a PPTX gives its slides in the order shown, with their notes', async () => {
  const file = pptx([{ text: 'Hello', notes: 'Smile' }, { text: 'Bye' }])
  expect(await textsOf('a.pptx', file)).toEqual(['Hello\nNotes: Smile', 'Bye'])
})

/** Sets the size that the archive's directory declares for the main part, which is large enough to bear it out. */
function declaring(size: number): Buffer {
  const file = docx(paragraph(randomBytes(300_000).toString('hex')))
  file.writeUInt32LE(size, file.lastIndexOf('word/document.xml') - 46 + 24)
  return file
}

test.for<[string, () => Buffer, RegExp]>([
  ['empty.pdf', () => Buffer.alloc(0), /is empty/],
  ['page.pdf', () => Buffer.from('<html>Not found</html>'), /is no PDF file/],
  ['cut.pdf', () => pdf([{ lines: ['Lease'] }]).subarray(0, 90), /is damaged/],
  ['locked.pdf', () => pdf([{ lines: ['Lease'] }], { locked: true }), /locked with a password/],
  ['locked.xlsx', () => compoundFile('EncryptedPackage'), /locked with a password/],
  ['old.doc', () => compoundFile('WordDocument'), /old Word file.*\.docx/],
  ['old.xls', () => compoundFile('Workbook'), /old Excel file.*\.xlsx/],
  ['old.ppt', () => compoundFile('PowerPoint Document'), /old PowerPoint file.*\.pptx/],
  ['cut.docx', () => docx(paragraph('Lease')).subarray(0, 300), /is damaged/],
  ['photos.docx', () => Buffer.from(zipSync({ 'a.txt': strToU8('a') })), /holds no DOCX/],
  ['bomb.docx', () => declaring(3e8), /300\.0 MB.*zip bomb/],
  ['lying.docx', () => declaring(500), /is damaged/],
])('%s is refused by name and cause', async ([name, make, cause]) => {
  await expect(readContent(name, make())).rejects.toThrow(new RegExp(`^${name} .*${cause.source}`))
})
