/** Lengths of time and counts of tokens as people type them. Null is text that is neither. */

const UNIT_SECS: Record<string, number> = { s: 1, m: 60, h: 3_600, d: 86_400 }
const PART = /(\d+(?:\.\d+)?|\.\d+)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?)\s*/g

/** Seconds, from `90s`, `10 min` or `1h30m`. A bare number is refused, since its unit would be a guess. */
export function parseDuration(text: string): number | null {
  const words = text.trim().toLowerCase()
  if (words === '' || words.replace(PART, '') !== '') return null
  const secs = [...words.matchAll(PART)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_SECS[unit.charAt(0)] ?? 0),
    0,
  )
  return secs > 0 ? Math.min(secs, Number.MAX_SAFE_INTEGER) : null
}

/** A whole number, from `200000`, `200,000`, `200k` or `1.5m`. */
export function parseCount(text: string): number | null {
  const words = text.trim().toLowerCase()
  if (/^\d+$|^[1-9]\d{0,2}([,_ ]\d{3})+$/.test(words)) return Number(words.replace(/\D/g, ''))
  const [, count, unit] = /^(\d+(?:\.\d{1,3})?) ?([km])$/.exec(words) ?? []
  return count === undefined ? null : Math.round(Number(count) * (unit === 'k' ? 1e3 : 1e6))
}
