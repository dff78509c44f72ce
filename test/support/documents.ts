/** The smallest PDF, DOCX, XLSX and PPTX files that hold what a test needs. */
import { deflateSync } from 'node:zlib'
import { strToU8, zipSync } from 'fflate'

const SCHEMAS = 'http://schemas.openxmlformats.org'
const LINKS = `${SCHEMAS}/officeDocument/2006/relationships`

export interface PdfPage {
  /** A line of several cells is laid out in columns. */
  lines?: (string | string[])[]
  /** Grey pixels that fill the page. */
  picture?: { data: Uint8Array; width: number; height: number }
  rotate?: number
}

export function pdf(pages: PdfPage[], { locked = false } = {}): Buffer {
  const objects = ['<</Type/Catalog/Pages 2 0 R>>', '', '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>']
  const add = (body: string): string => `${objects.push(body)} 0 R`
  const stream = (head: string, data: string): string =>
    add(`<<${head}/Length ${data.length}>>\nstream\n${data}\nendstream`)
  const kids = pages.map(({ lines = [], picture, rotate = 0 }) => {
    const text = lines.flatMap((line, row) =>
      [line]
        .flat()
        .map((cell, column) => `BT/F 10 Tf ${40 + column * 200} ${800 - row * 14} Td(${cell})Tj ET`),
    )
    const image =
      picture &&
      stream(
        `/Subtype/Image/Width ${picture.width}/Height ${picture.height}/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode`,
        deflateSync(picture.data).toString('latin1'),
      )
    const contents = stream('', [image ? 'q 595 0 0 842 0 0 cm/I Do Q' : '', ...text].join('\n'))
    const resources = `<</Font<</F 3 0 R>>${image ? `/XObject<</I ${image}>>` : ''}>>`
    return add(
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Rotate ${rotate}/Resources${resources}/Contents ${contents}>>`,
    )
  })
  objects[1] = `<</Type/Pages/Kids[${kids.join(' ')}]/Count ${kids.length}>>`
  const key = `<${'ab'.repeat(32)}>`
  const lock = locked
    ? `/Encrypt ${add(`<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>`)}/ID[<01><01>]`
    : ''
  let file = '%PDF-1.4\n'
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`
  for (const [index, body] of objects.entries()) {
    table += `${`${file.length}`.padStart(10, '0')} 00000 n \n`
    file += `${index + 1} 0 obj\n${body}\nendobj\n`
  }
  const trailer = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R${lock}>>\nstartxref\n${file.length}\n%%EOF\n`
  return Buffer.from(file + table + trailer, 'latin1')
}

/** Each link's id is its target. */
function links(targets: [type: string, target: string][]): string {
  const each = targets.map(
    ([type, target]) => `<Relationship Id="${target}" Type="${LINKS}/${type}" Target="${target}"/>`,
  )
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join('')}</Relationships>`
}

function office(main: string, parts: Record<string, string>): Buffer {
  const all = Object.entries({ '_rels/.rels': links([['officeDocument', main]]), ...parts })
  return Buffer.from(zipSync(Object.fromEntries(all.map(([path, xml]) => [path, strToU8(xml)]))))
}

export function paragraph(text: string, settings = ''): string {
  return `<w:p><w:pPr>${settings}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`
}

/** `parts` holds the insides of others, such as `footnotes`. */
export function docx(body: string, parts: Record<string, string> = {}): Buffer {
  const part = (name: string, xml: string): string =>
    `<w:${name} xmlns:w="${SCHEMAS}/wordprocessingml/2006/main">${xml}</w:${name}>`
  return office('word/document.xml', {
    'word/document.xml': part('document', `<w:body>${body}</w:body>`),
    'word/_rels/document.xml.rels': links(Object.keys(parts).map((type) => [type, `${type}.xml`])),
    ...Object.fromEntries(Object.entries(parts).map(([type, xml]) => [`word/${type}.xml`, part(type, xml)])),
  })
}

type SheetCell = string | number | { value?: number; format?: string; formula?: string }

export function xlsx(sheets: Record<string, SheetCell[][]>): Buffer {
  const strings: string[] = []
  const formats = ['General']
  function cell(content: SheetCell, at: string): string {
    if (typeof content === 'string') return `<c r="${at}" t="s"><v>${strings.push(content) - 1}</v></c>`
    const { value = '', format, formula } = typeof content === 'number' ? { value: content } : content
    const style = format ? formats.push(format) - 1 : 0
    return `<c r="${at}" s="${style}">${formula ? `<f>${formula}</f>` : ''}<v>${value}</v></c>`
  }
  const parts = Object.values(sheets).map((rows, index): [string, string] => {
    const xml = rows.map(
      (row, y) =>
        `<row r="${y + 1}">${row.map((each, x) => cell(each, `${'ABCDEFGH'[x]}${y + 1}`)).join('')}</row>`,
    )
    return [`xl/${index}.xml`, `<worksheet><sheetData>${xml.join('')}</sheetData></worksheet>`]
  })
  const listed = Object.keys(sheets).map((name, index) => `<sheet name="${name}" r:id="${index}.xml"/>`)
  const codes = formats.map((code, id) => `<numFmt numFmtId="${164 + id}" formatCode='${code}'/>`)
  const styles = formats.map((_, id) => `<xf numFmtId="${164 + id}"/>`)
  return office('xl/workbook.xml', {
    'xl/workbook.xml': `<workbook xmlns:r="${LINKS}"><sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links([
      ['sharedStrings', 'strings.xml'],
      ['styles', 'styles.xml'],
      ...parts.map((_, index): [string, string] => ['worksheet', `${index}.xml`]),
    ]),
    'xl/strings.xml': `<sst>${strings.map((text) => `<si><t>${text}</t></si>`).join('')}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
  })
}

/** The parts are numbered backwards, as after slides have been moved. */
export function pptx(slides: { text: string; notes?: string }[]): Buffer {
  const shape = (text: string): string =>
    `<p:sld><p:sp><p:ph type="body"/><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:sp></p:sld>`
  const names = slides.map((_, index) => `slide${slides.length - index}.xml`)
  const parts = slides.flatMap(({ text, notes = '' }, index) => [
    [`ppt/${names[index]}`, shape(text)],
    [`ppt/notes${index}.xml`, shape(notes)],
    [`ppt/_rels/${names[index]}.rels`, links([['notesSlide', `notes${index}.xml`]])],
  ])
  const listed = names.map((name, index) => `<p:sldId r:id="${name}" id="${256 + index}"/>`)
  return office('ppt/presentation.xml', {
    'ppt/presentation.xml': `<p:presentation><p:sldIdLst>${listed.join('')}</p:sldIdLst></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': links(names.map((name) => ['slide', name])),
    ...Object.fromEntries(parts),
  })
}

/** The mark of Office's older container, and the name of one stream in it. */
export function compoundFile(stream: string): Buffer {
  return Buffer.concat([
    Buffer.from('d0cf11e0a1b11ae1', 'hex'),
    Buffer.alloc(504),
    Buffer.from(stream, 'utf16le'),
  ])
}
