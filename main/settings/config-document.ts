/** `config.yaml` as a YAML document: its syntax, and edits that keep its comments. */
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  Scalar,
  type YAMLError,
  YAMLMap,
  YAMLSeq,
} from 'yaml'
import type { SettingsPatch } from '../../shared/settings.ts'

export interface Problem {
  line: number
  message: string
}

export interface ConfigDocument {
  document: Document
  /** In order of line. While there is one, the document is not to be written back. */
  syntaxProblems: Problem[]
  lineAt(offset: number): number
}

/** The plain spellings of "no value". */
export const NULL_WORDS = /^(|~|null|none)$/i

const FORM =
  'Write one "key: value" a line, with a space after the colon, and indent only what belongs to the key above.'
/** A `key: |` line with the text indented below it, or else any one line. */
const BLOCK_OR_LINE = /^( *)\w+:[ \t]+[|>].*(?:\n(?:\1 .*)?$)+|^.+/gm

export function parseConfigDocument(source: string): ConfigDocument {
  const text = tidy(source)
  const lineCounter = new LineCounter()
  // Every scalar stays text, so that its key decides its type: a model can be named 3.10 or no.
  const document: Document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false })
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line
  const lines = text.split('\n')
  const written = source.split('\n')
  const problemAt = (line: number, says: string): Problem => ({
    line,
    message: `"${lines[line - 1]?.trim().slice(0, 60)}" ${says}`,
  })

  const syntaxProblems = document.errors.map((error) => {
    // An open quote is only noticed at the end of the file.
    const offset = isOpenQuote(error) ? text.slice(0, error.pos[0]).search(/["'][^"']*$/) : error.pos[0]
    const line = lineAt(Math.max(0, offset))
    const tabbed = [line, line - 1, line + 1].find((near) => /^ *\t\s*\S/.test(written[near - 1] ?? ''))
    if (tabbed && /^ +\w/m.test(source) && !isOpenQuote(error))
      return problemAt(tabbed, 'is indented with a tab, and other lines with spaces. Use spaces throughout.')
    return problemAt(line, explain(error))
  })
  const { contents } = document
  const blank = contents === null || (isScalar(contents) && contents.value === '')
  if (!blank && !isMap(contents))
    syntaxProblems.unshift(problemAt(lineAt(contents.range?.[0] ?? 0), `is not a setting. ${FORM}`))
  return { document, syntaxProblems: syntaxProblems.sort((a, b) => a.line - b.line), lineAt }
}

/** The document's text after an edit of its keys. */
export function editedText(document: Document, edit: (document: Document) => void): string {
  if (!isMap(document.contents)) {
    const { commentBefore, comment } = document.contents ?? {}
    const above = [document.commentBefore, commentBefore, comment, document.comment].filter(Boolean)
    document.commentBefore = above.join('\n') || null
    document.comment = null
    document.contents = document.createNode({})
  }
  edit(document)
  return document.toString({ lineWidth: 0, flowCollectionPadding: false })
}

export function applyPatch(document: Document, patch: SettingsPatch): void {
  for (const [key, value] of Object.entries(patch)) {
    if (value !== undefined) document.set(key, nodeFor(value, document.get(key, true)))
  }
}

/** The node that takes the place of `old`, with its comments and its style. */
export function nodeFor(value: unknown, old: unknown): Scalar | YAMLSeq | YAMLMap {
  const node = Array.isArray(value)
    ? listFor(value, old)
    : typeof value === 'object' && value !== null
      ? mapFor(value, old)
      : scalarFor(value)
  return isNode(old) ? Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore }) : node
}

function scalarFor(value: unknown): Scalar {
  const node = new Scalar(String(value))
  if (typeof value !== 'string') return node
  if (value.includes('\n')) node.type = Scalar.BLOCK_LITERAL
  // Unquoted or in double quotes, these would be read as no value or be changed by `tidy`.
  else if (NULL_WORDS.test(value) || /[\\“„‘]/.test(value)) node.type = Scalar.QUOTE_SINGLE
  return node
}

function listFor(values: unknown[], old: unknown): YAMLSeq {
  const list = new YAMLSeq()
  const kept = isSeq(old) ? old.items : []
  list.items = values.map(
    (value) => kept.find((item) => isScalar(item) && item.value === value) ?? nodeFor(value, null),
  )
  list.flow = values.length === 0 || !isSeq(old) || old.flow
  return list
}

function mapFor(fields: object, old: unknown): YAMLMap {
  const map = isMap(old) && old.items.length > 0 ? old : new YAMLMap()
  const wanted = new Map(Object.entries(fields).filter(([, value]) => value !== undefined))
  map.items = map.items.filter(({ key }) => wanted.has(String(key)))
  for (const [key, value] of wanted) map.set(key, nodeFor(value, map.get(key, true)))
  return map
}

/** Mends what YAML forbids or misreads but has one meaning here. Lines keep their numbers. */
function tidy(text: string): string {
  return text
    .replace(/^[ \t\u00a0]+/gm, (indent) => indent.replaceAll('\t', '  ').replaceAll('\u00a0', ' '))
    .replace(BLOCK_OR_LINE, (part) => (part.includes('\n') ? part : tidyLine(part)))
}

function tidyLine(line: string): string {
  return line
    .replace(/^( *\w+:)\u00a0+/gm, '$1 ')
    .replace(/^( *\w+:[ \t]+)[“„‘](.*?)[”“’](?=[ \t]*$|[ \t]+#)/gm, (_, key, value) => key + literal(value))
    .replace(/^( *model[ \t]*:[ \t]+)"([^"\n]*)"(?=[ \t]*$|[ \t]+#)/gm, (whole, key, value) =>
      hasBareBackslash(value) ? key + literal(value) : whole,
    )
}

/** In double quotes, the `\t` and `\n` of `"C:\tools\new.gguf"` would be a tab and a line end. */
function hasBareBackslash(value: string): boolean {
  return value.replace(/\\(\\|\/|u[\da-fA-F]{4}|x[\da-fA-F]{2})/g, '').includes('\\')
}

function literal(value: string): string {
  return `'${value.replaceAll("'", "''")}'`
}

function isOpenQuote(error: YAMLError): boolean {
  return error.code === 'MISSING_CHAR' && error.message.includes('quote')
}

function explain(error: YAMLError): string {
  if (error.code === 'DUPLICATE_KEY') return 'sets a key for the second time. Remove one of the two.'
  if (error.code === 'BAD_DQ_ESCAPE')
    return 'has a backslash in double quotes. Put the value in single quotes.'
  if (error.code === 'MULTIPLE_DOCS') return 'starts a second YAML document. Remove it.'
  if (isOpenQuote(error)) return 'opens a quote that is never closed. Close it.'
  if (error.code === 'BLOCK_AS_IMPLICIT_KEY')
    return `runs into another key: the next line is indented, or the value needs quotes. ${FORM}`
  return `is not valid YAML. ${FORM}`
}
