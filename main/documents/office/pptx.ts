import { type Content, type Part, tableRow } from '../content.ts'
import type { OfficePackage } from './package.ts'
import { child, type Element, findAll } from './xml.ts'

export function readPptx(file: OfficePackage): Content {
  const links = new Map(file.links(file.main).map(({ id, path }) => [id, path]))
  // A slide's place is in this list, and not in its part's name.
  const slides = findAll(child(file.xml(file.main), 'sldIdLst'), 'sldId')
  return {
    format: 'pptx',
    parts: slides.map(({ attributes }) => readSlide(file, links.get(attributes.rid ?? '') ?? 'of a slide')),
  }
}

function readSlide(file: OfficePackage, path: string): Part {
  const slide = file.xml(path)
  const notes = file
    .linked(path, 'notesSlide')
    .flatMap((page) => findAll(page, 'sp'))
    .filter((shape) => findAll(shape, 'ph')[0]?.attributes.type === 'body')
    .map(textOf)
    .join('')
    .trim()
  const text = [
    textOf(slide),
    ...file.linked(path, 'diagramData').map(textOf),
    ...file.linked(path, 'chart').map(chartText),
    notes && `Notes: ${notes}`,
  ].join('')
  return { text, ...(/^(0|false)$/.test(slide.attributes.show ?? '') && { title: 'hidden' }) }
}

function textOf(element: Element): string {
  if (element.name === 't') return element.text
  if (element.name === 'br') return '\n'
  if (element.name === 'Fallback') return ''
  if (element.name === 'tr') return `${tableRow(findAll(element, 'tc').map(textOf))}\n`
  return element.children.map(textOf).join('') + (element.name === 'p' ? '\n' : '')
}

function chartText(chart: Element): string {
  const values = (series: Element | undefined, ...names: string[]): string[] =>
    names.flatMap((name) => findAll(child(series, name), 'v').map(({ text }) => text))
  const all = findAll(chart, 'ser')
  const title = findAll(child(chart, 'chart', 'title'), 't').map(({ text }) => text)
  const rows = [
    [`Chart ${title.join('')}`, ...values(all[0], 'cat', 'xVal')],
    ...all.map((series) => [values(series, 'tx').join(' '), ...values(series, 'val', 'yVal')]),
  ]
  return rows.map((row) => `${tableRow(row)}\n`).join('')
}
