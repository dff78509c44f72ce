import { type Content, tableRow } from '../content.ts'
import { refuse } from '../recognise.ts'
import { type Cell, type Grid, MAX_CELLS, type Row, TOO_MANY_CELLS } from '../tables/grid.ts'
import { builtInCode, type NumberFormat, numberFormat } from './number-format.ts'
import type { OfficePackage } from './package.ts'
import { child, type Element, findAll } from './xml.ts'

interface Sheet extends Grid {
  hidden: boolean
  comments: string[]
}

export function readXlsx(file: OfficePackage): Content {
  const parts = readSheets(file, 'shown').map(({ name, hidden, rows, comments }) => ({
    title: hidden ? `${name}, hidden` : name,
    text: [...rows.map(({ cells }) => tableRow(cells.map(String))), ...comments].join('\n'),
  }))
  return { format: 'xlsx', parts }
}

/** Numbers come `shown` as their formats have them, or `exact`. Rows with nothing in them are left out. */
export function readSheets(file: OfficePackage, numbers: 'shown' | 'exact'): Sheet[] {
  const book = file.xml(file.main)
  const strings: string[] = []
  file.linked(file.main, 'sharedStrings', new Map([['si', (item) => void strings.push(stringOf(item))]]))
  const formats = formatsOf(file, /^(1|true)$/.test(child(book, 'workbookPr')?.attributes.date1904 ?? ''))
  const links = new Map(file.links(file.main).map(({ id, path }) => [id, path]))
  let count = 0

  function cellOf(cell: Element): Cell {
    const { t: type, s: style } = cell.attributes
    if (type === 'inlineStr') return stringOf(child(cell, 'is'))
    const text = child(cell, 'v')?.text ?? ''
    const formula = child(cell, 'f')
    // Libraries write formulas without working them out.
    if (text === '') return formula && type !== 'str' ? `=${formula.text} (not calculated)` : ''
    if (type === 's') return strings[Number(text)] ?? ''
    if (type === 'b') return text === '1' ? 'TRUE' : 'FALSE'
    if (type === 'd') return text.replace(/T00:00:00.*/, '').replace('T', ' ')
    const value = Number(text)
    if (type === 'str' || type === 'e' || !Number.isFinite(value)) return text
    const format = formats[Number(style ?? 0)]
    return format && (format.isDate || numbers === 'shown') ? format.show(value) : value
  }

  return findAll(child(book, 'sheets'), 'sheet').map(({ attributes: { name = '', rid = '', state } }) => {
    const path = links.get(rid) ?? `of the sheet ${name}`
    const rows: Row[] = []
    let number = 0
    function takeRow(row: Element): void {
      number = Number(row.attributes.r) || number + 1
      const cells: Cell[] = []
      let column = -1
      for (const cell of findAll(row, 'c')) {
        column = columnOf(cell.attributes.r) ?? column + 1
        const value = cellOf(cell)
        if (value !== '') cells[column] = value
      }
      count += cells.length
      if (count > MAX_CELLS) refuse(file.name, TOO_MANY_CELLS)
      if (cells.length > 0) rows.push({ number, cells: Array.from(cells, (cell) => cell ?? '') })
    }
    file.xml(path, new Map([['row', takeRow]]))
    const comments = findAll(file.linked(path, 'comments')[0], 'comment').map(
      (comment) => `[note on ${comment.attributes.ref}: ${tableRow([stringOf(child(comment, 'text'))])}]`,
    )
    return { name, hidden: state !== undefined && state !== 'visible', rows, comments }
  })
}

function formatsOf(file: OfficePackage, from1904: boolean): NumberFormat[] {
  const [styles] = file.linked(file.main, 'styles')
  const own = new Map(
    findAll(child(styles, 'numFmts'), 'numFmt').map(({ attributes }) => [
      attributes.numFmtId,
      attributes.formatCode,
    ]),
  )
  const made = new Map<string, NumberFormat>()
  const ids = findAll(child(styles, 'cellXfs'), 'xf').map(({ attributes }) => attributes.numFmtId ?? '0')
  return (ids.length > 0 ? ids : ['0']).map((id) => {
    const format = made.get(id) ?? numberFormat(own.get(id) ?? builtInCode(Number(id)), from1904)
    made.set(id, format)
    return format
  })
}

/** A string is plain or in runs. Its phonetic guide is no part of it. */
function stringOf(item: Element | undefined): string {
  return (item?.children ?? [])
    .map((part) => (part.name === 'r' ? child(part, 't') : part.name === 't' ? part : undefined)?.text ?? '')
    .join('')
    .replace(/_x([0-9A-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
}

function columnOf(reference: string | undefined): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(reference ?? '')?.[0]
  return letters
    ? [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1
    : undefined
}
