/** Word stores no list numbers, only how to count them, and a contract's clauses are cited by them. */
import { child, type Element, findAll } from './xml.ts'

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
})
const MAX_SPELT = 3999
const MAX_LEVEL = 8
const MAX_STYLE_DEPTH = 10

const valueAt = (element: Element | undefined, ...path: string[]): string | undefined =>
  child(element, ...path)?.attributes.val

function byAttribute(root: Element | undefined, name: string, key: string): Map<string | undefined, Element> {
  return new Map(findAll(root, name).map((element) => [element.attributes[key], element]))
}

/** Returns a function that gives each paragraph's label, when it is called for them in order. */
export function numberer(
  numbering: Element | undefined,
  styleSheet: Element | undefined,
): (paragraph: Element) => string {
  const lists = byAttribute(numbering, 'num', 'numId')
  const schemes = byAttribute(numbering, 'abstractNum', 'abstractNumId')
  const styles = byAttribute(styleSheet, 'style', 'styleId')
  const counts = new Map<Element, (number | undefined)[]>()
  const restarted = new Set<Element>()

  function setting(paragraph: Element, name: string): string | undefined {
    let at: Element | undefined = paragraph
    for (let depth = 0; at && depth < MAX_STYLE_DEPTH; depth++) {
      const value = valueAt(at, 'pPr', 'numPr', name)
      if (value !== undefined) return value
      at = styles.get(valueAt(at, 'pPr', 'pStyle') ?? valueAt(at, 'basedOn') ?? '')
    }
    return undefined
  }

  return (paragraph) => {
    const list = lists.get(setting(paragraph, 'numId') ?? '')
    const scheme = schemes.get(valueAt(list, 'abstractNumId') ?? '')
    if (!list || !scheme) return ''
    const depth = Math.min(Math.abs(Number(setting(paragraph, 'ilvl'))) || 0, MAX_LEVEL)
    const overrides = byAttribute(list, 'lvlOverride', 'ilvl')
    const levels = byAttribute(scheme, 'lvl', 'ilvl')
    const level = (at: number) => child(overrides.get(`${at}`), 'lvl') ?? levels.get(`${at}`)
    const start = (at: number) =>
      Number(valueAt(overrides.get(`${at}`), 'startOverride') ?? valueAt(level(at), 'start') ?? 1)
    const count = (counts.get(scheme) ?? []).slice(0, depth + 1)
    const override = overrides.get(`${depth}`)
    if (override && child(override, 'startOverride') && !restarted.has(override)) {
      restarted.add(override)
      count[depth] = undefined
    }
    count[depth] = (count[depth] ?? start(depth) - 1) + 1
    counts.set(scheme, count)
    if (valueAt(level(depth), 'numFmt') === 'bullet') return '- '
    const label = (valueAt(level(depth), 'lvlText') ?? '').replace(/%(\d)/g, (_, digit) =>
      spell(
        count[digit - 1] ?? start(digit - 1),
        child(level(depth), 'isLgl') ? 'decimal' : (valueAt(level(digit - 1), 'numFmt') ?? ''),
      ),
    )
    return label && `${label} `
  }
}

function spell(number: number, format: string): string {
  if (format === 'decimalZero') return `${number}`.padStart(2, '0')
  if (!/Letter|Roman/.test(format) || !(number >= 1 && number <= MAX_SPELT)) return `${number}`
  const text = format.endsWith('Letter')
    ? String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26))
    : roman(number)
  return format.startsWith('upper') ? text.toUpperCase() : text
}

function roman(number: number): string {
  const [letters, worth] = ROMAN.find(([, value]) => value <= number) ?? ['', 0]
  return letters && letters + roman(number - worth)
}
