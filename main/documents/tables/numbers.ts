/** Numbers as people write them. */
import type { Cell, Decimal } from './grid.ts'

const CURRENCY = /\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|CZK|BRL|kr)\b/u
const PLAIN = /^-?(?:0|[1-9]\d{0,14})$/
const FORMS: Record<Decimal, RegExp> = {
  '.': /^(0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|(?=\.\d))(?:\.(\d+))?(e[-+]?\d+)?$/i,
  ',': /^(0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:[.'’\s]\d{3})+|(?=,\d))(?:,(\d+))?(e[-+]?\d+)?$/i,
}

export function currencyOf(cell: Cell): string | undefined {
  return typeof cell === 'string' ? CURRENCY.exec(cell)?.[0] : undefined
}

/** Null for what is no number with this decimal mark. Codes with a leading zero or over 15 digits are none. */
export function numberOf(cell: Cell, decimal: Decimal): number | null {
  if (typeof cell === 'number') return cell
  if (PLAIN.test(cell)) return Number(cell)
  if (cell.length > 40) return null
  const bare = cell.replace(CURRENCY, '').replace(/[−–]/, '-').trim()
  const [, before = '', body = '', percent, after = ''] =
    /^'?([-+(]?)\s*(.*?)\s*(%?)([-)]?)$/s.exec(bare) ?? []
  const parts = FORMS[decimal].exec(body)
  if (!parts || !['', '+', '-', '()'].includes(before + after)) return null
  const [, whole = '', fraction = '0', exponent = ''] = parts
  const value = Number(`${whole.replace(/\D/g, '')}.${fraction}${exponent}`) / (percent ? 100 : 1)
  if (!Number.isFinite(value)) return null
  return /[-(]/.test(before + after) ? -value : value
}

export function isNumber(cell: Cell): boolean {
  return numberOf(cell, '.') !== null || numberOf(cell, ',') !== null
}
