import { parse as parsePath } from 'node:path'
import { parse } from 'csv-parse/sync'
import { ATTACHMENT_PREFIX } from '../../../shared/attachments.ts'
import { messageOf } from '../../../shared/errors.ts'
import { decodeText } from '../../workspace/encoding.ts'
import { refuse } from '../recognise.ts'
import { type Grid, MAX_CELLS, TOO_MANY_CELLS } from './grid.ts'
import { isNumber } from './numbers.ts'

/** In the order that settles a tie. A comma is last, since numbers and prose hold it too. */
const SEPARATORS = ['\t', ';', '|', ',']
const SAMPLE_ROWS = 200
/** Text cannot hold it, so it leaves each line whole. */
const NO_SEPARATOR = '\0'
const OPTIONS = { relax_column_count: true, relax_quotes: true, record_delimiter: ['\r\n', '\n', '\r'] }

export function readCsv(name: string, bytes: Buffer): Grid {
  const whole = decodeText(bytes)?.text ?? refuse(name, 'holds binary data, and is no CSV, TSV or XLSX file.')
  const [hint = '', declared] = /^"?sep=(.)"?[^\w\r\n]*(?:\r\n|\n|\r)/i.exec(whole) ?? []
  // Ctrl-Z ends some old exports.
  const text = whole.slice(hint.length, whole.endsWith('\x1a') ? -1 : undefined)
  const delimiter = declared ?? separatorOf(text)
  let count = 0
  const rows = records(name, text, delimiter).flatMap((record, index) => {
    const cells = record.map((cell) => cell.trim().normalize())
    while (cells.at(-1) === '') cells.pop()
    count += cells.length
    if (count > MAX_CELLS) refuse(name, TOO_MANY_CELLS)
    // A table that was copied from a chat comes in a fence.
    return cells.length > 0 && !/^```\w*$/.test(cells.join()) ? { number: index + (hint ? 2 : 1), cells } : []
  })
  return {
    name: parsePath(name.replace(ATTACHMENT_PREFIX, '')).name,
    rows,
    decimal: delimiter === ';' ? ',' : '.',
  }
}

function records(name: string, text: string, delimiter: string): string[][] {
  try {
    // A space before an opening quote would make the quote a part of the cell.
    return parse(text, { ...OPTIONS, delimiter, ltrim: delimiter !== '\t' })
  } catch (error) {
    return refuse(name, `is not valid CSV. ${messageOf(error)}.`)
  }
}

function sample(text: string, delimiter: string): string[][] {
  try {
    return parse(text, { ...OPTIONS, delimiter, skip_empty_lines: true, to: SAMPLE_ROWS })
  } catch {
    return []
  }
}

/** The right one splits the header and the rows below it, so it splits the longest run of lines. */
function separatorOf(text: string): string {
  const [first, ...rest] = sample(text, NO_SEPARATOR).map(([line = '']) => line.trim())
  const firstNumber = rest.findIndex(isNumber)
  const header = rest[firstNumber - 1] ?? first
  // One column of numbers with decimal commas, under a header that has none.
  if (firstNumber >= 0 && !/[\t;|,]/.test(header ?? '') && rest.slice(firstNumber).every(isNumber))
    return NO_SEPARATOR
  const runs = SEPARATORS.map((separator) => {
    let run = 0
    let longest = 0
    for (const row of sample(text, separator)) {
      run = row.length > 1 ? run + 1 : 0
      longest = Math.max(longest, run)
    }
    return longest
  })
  const best = Math.max(...runs)
  return best === 0 ? ',' : (SEPARATORS[runs.indexOf(best)] ?? ',')
}
