import { type Content, tableRow } from '../content.ts'
import { numberer } from './numbering.ts'
import type { OfficePackage } from './package.ts'
import { child, type Element, findAll } from './xml.ts'

/** XML cannot hold this character, so it can mark where a page ends. */
const PAGE_END = '\f'
/** Deleted text, settings, and the second copy of a drawing that is kept for old readers. */
const UNSEEN = new Set(['del', 'moveFrom', 'pPr', 'rPr', 'Fallback', 'rt'])
const MARKS = new Map([
  ['tab', '\t'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
  ['lastRenderedPageBreak', PAGE_END],
])
const NOTES = ['footnote', 'endnote', 'comment']

const isOn = (flag: Element | undefined): boolean =>
  !!flag && !/^(0|false|off)$/.test(flag.attributes.val ?? '')

export function readDocx(file: OfficePackage): Content {
  const root = file.xml(file.main)
  const linked = (type: string): Element[] => file.linked(file.main, type)
  const labelOf = numberer(linked('numbering')[0], linked('styles')[0])
  const notes = new Map<string, Element>(
    NOTES.flatMap((kind) =>
      findAll(linked(`${kind}s`)[0], kind).map(
        (note) => [`${kind}Reference ${note.attributes.id}`, note] as const,
      ),
    ),
  )
  // A section's settings stand at its end, and say how it began.
  const sections = findAll(root, 'sectPr')
  const inner = (element: Element): string => element.children.map(textOf).join('')

  function paragraph(element: Element): string {
    const settings = child(element, 'pPr')
    const text = inner(element)
    if (child(settings, 'rPr', 'del') && text.trim() === '') return ''
    const section = child(settings, 'sectPr')
    const next = section && sections[sections.indexOf(section) + 1]
    const endsPage = next && child(next, 'type')?.attributes.val !== 'continuous'
    const startsPage = isOn(child(settings, 'pageBreakBefore'))
    const line = text.replace(/^\f*/, (ends) => ends + labelOf(element))
    return `${startsPage ? PAGE_END : ''}${line}\n${endsPage ? PAGE_END : ''}`
  }

  function row(element: Element): string {
    if (child(element, 'trPr', 'del')) return ''
    const cells = findAll(element, 'tc').flatMap((cell) => {
      const span = Math.min(Number(child(cell, 'tcPr', 'gridSpan')?.attributes.val) || 1, 63)
      return Array.from({ length: span }, (_, index) => (index === 0 ? inner(cell) : ''))
    })
    // Each cell of a row that crosses pages has its own mark.
    const crosses = cells.some((cell) => cell.includes(PAGE_END))
    return `${crosses ? PAGE_END : ''}${tableRow(cells.map((cell) => cell.replaceAll(PAGE_END, '')))}\n`
  }

  function textOf(element: Element): string {
    const { name, attributes } = element
    if (UNSEEN.has(name) || (name === 'r' && isOn(child(element, 'rPr', 'vanish')))) return ''
    if (name === 't') return element.text
    if (name === 'p') return paragraph(element)
    if (name === 'tr') return row(element)
    if (name === 'br') return attributes.type === 'page' ? PAGE_END : '\n'
    const key = `${name} ${attributes.id}`
    const note = notes.get(key)
    if (!note) return MARKS.get(name) ?? inner(element)
    notes.delete(key)
    const author = note.attributes.author ? ` by ${note.attributes.author}` : ''
    return ` [${note.name}${author}: ${tableRow([inner(note).replaceAll(PAGE_END, '')])}]`
  }

  const margins = ['header', 'footer'].flatMap((kind) =>
    [...new Set(linked(kind).map((part) => tableRow([inner(part)])))]
      .filter(Boolean)
      .map((text) => `[${kind}: ${text}]\n`),
  )
  // Word marks a page that a break began once more, as laid out.
  const pages = inner(root)
    .trim()
    .split(/\f(?:\s*\f)?/)
  const laidOut = findAll(root, 'lastRenderedPageBreak').length > 0
  const changed = ['ins', 'del'].some((name) => findAll(root, name).length > 0)
  const note = [
    !laidOut && 'Pages are counted by page breaks only, so a printed copy may have more.',
    changed && 'Tracked changes are shown as if accepted.',
  ].filter(Boolean)
  return {
    format: 'docx',
    parts: pages.map((text, index) => ({ text: (index === 0 ? margins.join('') : '') + text })),
    ...(note.length > 0 && { note: note.join(' ') }),
  }
}
