/** Shows a cell's number as its format has it. Dates become ISO 8601, which no reader can take the wrong way round. */

const LAST_DAY = 2_958_465
const BUILT_IN: [ids: number[], code: string][] = [
  [[1], '0'],
  [[2], '0.00'],
  [[3, 5, 6, 37, 38, 41, 42], '#,##0'],
  [[4, 7, 8, 39, 40, 43, 44], '#,##0.00'],
  [[9], '0%'],
  [[10], '0.00%'],
  [[14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 57, 58], 'yyyy-mm-dd'],
  [[18, 20, 32], 'h:mm'],
  [[19, 21, 33, 45, 47], 'h:mm:ss'],
  [[22], 'yyyy-mm-dd h:mm'],
  [[46], '[h]:mm:ss'],
]

export interface NumberFormat {
  /** A date or a time, whose number means nothing to a reader. */
  isDate: boolean
  show(value: number): string
}

export function builtInCode(id: number): string {
  return BUILT_IN.find(([ids]) => ids.includes(id))?.[1] ?? 'General'
}

/** A spreadsheet keeps 15 digits, and what follows them is the noise of binary fractions. */
export function withoutNoise(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(15))
}

export function numberFormat(code: string, from1904: boolean): NumberFormat {
  const section = code.split(';')[0] ?? ''
  const elapsed = /\[(h+|m+|s+)\]/i.test(section)
  const bare = section.replace(/"[^"]*"|\[[^\]]*\]|[\\_*].|General/gi, '')
  if (elapsed || /[ymdhs]/i.test(bare))
    return { isDate: true, show: (value) => showDate(value, bare, elapsed, from1904) }
  const digits = /[#0?][#0?,]*(?:\.([#0?]*))?/.exec(bare)
  if (!digits || /[e/]|,(?![#0?])/i.test(bare))
    return { isDate: false, show: (value) => `${withoutNoise(value)}` }
  const [pattern, decimals = ''] = digits
  const percent = bare.includes('%')
  const formatter = new Intl.NumberFormat('en-US', {
    useGrouping: pattern.includes(','),
    minimumIntegerDigits: Math.min(pattern.split('.')[0]?.match(/0/g)?.length ?? 1, 21) || 1,
    minimumFractionDigits: Math.min(decimals.match(/0/g)?.length ?? 0, 20),
    maximumFractionDigits: Math.min(decimals.length, 20),
  })
  const [before = '', after = ''] = literalsAround(section)
  return {
    isDate: false,
    show: (value) =>
      `${value < 0 ? '-' : ''}${before}${formatter.format(withoutNoise(Math.abs(value) * (percent ? 100 : 1)))}${after}`.trim(),
  }
}

/** What stands before and after the digits: a currency, a unit or a per cent sign. */
function literalsAround(section: string): string[] {
  const pieces = section
    .replace(
      /"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|\\(.)|[_*].|([#0?][#0?,.]*)/g,
      (_, quoted, currency, escaped, digits) => (digits ? '\0' : (quoted ?? currency ?? escaped ?? '')),
    )
    .split('\0')
  return [pieces[0] ?? '', pieces.at(-1) ?? '']
}

function showDate(value: number, code: string, elapsed: boolean, from1904: boolean): string {
  if (!(value >= 0 && value <= LAST_DAY)) return `${withoutNoise(value)}`
  const seconds = Math.round(value * 86_400)
  // The 1900 system counts a 29 February that never was.
  const epoch = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, value < 60 ? 31 : 30)
  const iso = new Date(epoch + seconds * 1000).toISOString()
  const time = iso.slice(11, /s/i.test(code) ? 19 : 16)
  if (elapsed) return `${Math.floor(seconds / 3600)}${time.slice(2)}`
  if (!/[hs]/i.test(code)) return iso.slice(0, 10)
  return /[yd]/i.test(code) ? `${iso.slice(0, 10)} ${time}` : time
}
