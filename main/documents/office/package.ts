/** An Office file: a zip of XML parts that name each other. */
import { posix } from 'node:path'
import { unzipSync } from 'fflate'
import type { DocumentFormat } from '../../../shared/documents.ts'
import { describeSize } from '../../workspace/text-file.ts'
import { refuse } from '../recognise.ts'
import { type Element, findAll, parseXml, type Takers } from './xml.ts'

const MAX_UNPACKED_BYTES = 250_000_000

type OfficeFormat = Exclude<DocumentFormat, 'pdf'>

const FOLDERS = new Map<string, OfficeFormat>([
  ['word', 'docx'],
  ['xl', 'xlsx'],
  ['ppt', 'pptx'],
])

export interface Link {
  id: string
  /** The last word of the relationship's type, such as `styles`. */
  type: string
  path: string
}

export class OfficePackage {
  readonly name: string
  readonly format: OfficeFormat
  readonly main: string
  readonly #bytes: Uint8Array
  /** Part names ignore case. */
  readonly #entries = new Map<string, string>()
  #unpacked = 0

  constructor(name: string, bytes: Uint8Array) {
    this.name = name
    this.#bytes = bytes
    let declared = 0
    unzipSync(bytes, {
      filter: (entry) => {
        this.#entries.set(entry.name.replaceAll('\\', '/').toLowerCase(), entry.name)
        declared += entry.originalSize
        return false
      },
    })
    this.#checkSize(declared)
    this.main = this.links('').find(({ type }) => type === 'officeDocument')?.path ?? ''
    this.format =
      (this.main.endsWith('.xml') ? FOLDERS.get(posix.dirname(this.main)) : undefined) ??
      refuse(name, 'is a zip archive that holds no DOCX, XLSX or PPTX document.')
  }

  xml(path: string, takers?: Takers): Element {
    const name = this.#entries.get(path.toLowerCase())
    // A part is unpacked into the size that it declares, so one that lies is cut off and fails to parse.
    const bytes = name && unzipSync(this.#bytes, { filter: (entry) => entry.name === name })[name]
    if (!bytes) throw new Error(`its part ${path} is missing`)
    // One part can be named any number of times.
    this.#unpacked += bytes.length
    this.#checkSize(this.#unpacked)
    return parseXml(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes), takers)
  }

  links(from: string): Link[] {
    const folder = posix.dirname(from)
    const path = posix.join(folder, '_rels', `${posix.basename(from)}.rels`)
    if (!this.#entries.has(path.toLowerCase())) return []
    return findAll(this.xml(path), 'Relationship')
      .filter(({ attributes }) => attributes.TargetMode !== 'External')
      .map(({ attributes: { Id = '', Type = '', Target = '' } }) => ({
        id: Id,
        type: posix.basename(Type),
        path: Target.startsWith('/') ? Target.slice(1) : posix.join(folder, Target),
      }))
  }

  /** The parts of one type that `from` names. */
  linked(from: string, type: string, takers?: Takers): Element[] {
    return this.links(from)
      .filter((link) => link.type === type)
      .map(({ path }) => this.xml(path, takers))
  }

  #checkSize(bytes: number): void {
    if (bytes > MAX_UNPACKED_BYTES)
      refuse(
        this.name,
        `would unpack to ${describeSize(bytes)}, over the limit of ${describeSize(MAX_UNPACKED_BYTES)}. It may be a zip bomb.`,
      )
  }
}
