/** The text of an `mcp.json`: reading its entries, and changing one while the rest stays as it was written. */
import {
  applyEdits,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  parseTree,
  stripComments,
} from 'jsonc-parser'
import { FlotillaError } from '../../../shared/errors.ts'
import { MAX_MCP_FILE_BYTES } from '../../../shared/mcp.ts'
import type { Json } from '../../../shared/messages.ts'
import { type ConfigText, decodeConfig } from '../../settings/config-text.ts'

export interface Written {
  name: string
  value: Json
  line: number
  /** The value's own text, comments included. */
  text: string
}

const BLOCKS = ['mcpServers', 'servers']
const MAX_SERVERS = 200
const FORMAT = { formattingOptions: { insertSpaces: true, tabSize: 2, eol: '\n' } }
/** By jsonc-parser's error code. */
const FAULTS: Record<number, string> = {
  1: 'has something that is not JSON. Names and text go in straight double quotes',
  3: 'needs a name in double quotes',
  4: 'lacks a value',
  5: 'lacks a colon after a name',
  6: 'needs a comma before it',
  7: 'lacks a closing }',
  8: 'lacks a closing ]',
  9: 'goes on after the closing }',
  11: 'has a comment that is never closed',
  12: 'has text with no closing quote',
  13: 'has a single backslash. Write each one twice, or use /',
  15: 'has a single backslash. Write each one twice, or use /',
  16: 'has a tab or another control character inside quotes',
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length
const sourceOf = (text: string, { offset, length }: Node): string => text.slice(offset, offset + length)
const refusal = (message: string): FlotillaError => new FlotillaError('input', message)

export function decodeFile(bytes: Buffer | null): ConfigText {
  if (bytes && bytes.length > MAX_MCP_FILE_BYTES) throw refusal('It must be a file of at most 1 MB.')
  const config = decodeConfig(bytes ?? Buffer.alloc(0))
  if (config.encoding !== 'unknown') return config
  const line = config.text.split('\n').findIndex((each) => each.includes('\uFFFD')) + 1
  throw refusal(`Line ${line} has characters that cannot be read. Save the file as UTF-8.`)
}

function parse(text: string): Node | undefined {
  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [first] = errors
  if (first)
    throw refusal(`Line ${lineAt(text, first.offset)} ${FAULTS[first.error] ?? 'is not valid JSON'}.`)
  if (root && root.type !== 'object') throw refusal(`Line ${lineAt(text, root.offset)} must start with {.`)
  return root
}

function pairsOf(object: Node | undefined): { name: string; pair: Node; value: Node }[] {
  return (object?.children ?? []).flatMap((pair) => {
    const [key, value] = pair.children ?? []
    return key && value ? { name: String(key.value), pair, value } : []
  })
}

const isEntry = (node: Node | undefined): boolean =>
  node?.type === 'object' &&
  pairsOf(node).some(
    ({ name, value }) => /^(command|url|serverUrl|httpUrl)$/.test(name) && value.type !== 'object',
  )

/** The object that holds the servers, and the way to it. Some programs put them at the top. */
function blockOf(text: string): { path: string[]; block: Node | undefined } {
  const root = parse(text)
  const pairs = pairsOf(root)
  const [found, second] = pairs.filter(({ name }) => BLOCKS.includes(name))
  if (second)
    throw refusal(`Line ${lineAt(text, second.pair.offset)} starts a second block of servers. Join the two.`)
  if (found && found.value.type !== 'object')
    throw refusal(`Line ${lineAt(text, found.pair.offset)}: ${found.name} must be { "name": { … } }.`)
  if (found) return { path: [found.name], block: found.value }
  if (pairs.some(({ value }) => isEntry(value))) return { path: [], block: root }
  const near = pairs.find(({ name }) => /^mcp[\s_-]?servers?$/i.test(name))
  if (near) throw refusal(`Line ${lineAt(text, near.pair.offset)}: write "mcpServers", not "${near.name}".`)
  if (isEntry(root))
    throw refusal('Line 1: a server needs a name, as in { "mcpServers": { "name": { … } } }.')
  return { path: ['mcpServers'], block: undefined }
}

/** Throws a `FlotillaError` that names the line. */
export function writtenEntries(text: string): Written[] {
  const pairs = pairsOf(blockOf(text).block)
  if (pairs.length > MAX_SERVERS) throw refusal(`A file can have up to ${MAX_SERVERS} servers.`)
  return pairs.map(({ name, pair, value }, index) => {
    const line = lineAt(text, pair.offset)
    if (pairs.findIndex((other) => other.name === name) < index)
      throw refusal(`Line ${line} names the server "${name}" a second time.`)
    const indent = indentAt(text, pair.offset)
    return {
      name,
      line,
      value: getNodeValue(value),
      text: sourceOf(text, value).replaceAll(`\n${indent}`, '\n'),
    }
  })
}

/** A whole file, its `mcpServers` block, some named entries, or one with no name. */
export function pastedEntries(pasted: string): Written[] {
  const bare = pasted
    .replace(/\r\n?/g, '\n')
    .replace(/^[ \u00a0]+/gm, (spaces) => ' '.repeat(spaces.length))
    .replace(/^\uFEFF|^ *```\w*$/gm, '')
    .replace(/,\s*$/, '')
  const braced = stripComments(bare).trimStart().startsWith('{') ? bare : `{${bare}\n}`
  const root = parse(braced)
  const named =
    root && isEntry(root) ? `{${JSON.stringify(guessName(getNodeValue(root)))}: ${braced}\n}` : braced
  const entries = writtenEntries(named)
  if (entries.length === 0)
    throw refusal('There is no server in this text. An entry has a "command" or a "url".')
  return entries
}

/** Its own, else its host's or its package's. */
function guessName({ name, url, command, args }: Record<string, unknown>): string {
  if (typeof name === 'string' && name) return name
  const words = [command, args].flat().filter((word) => typeof word === 'string')
  const telling = words.find((word) => /mcp|server/i.test(word)) ?? words[0] ?? ''
  const host = URL.parse(String(url))?.hostname.replace(/^(mcp|api|www)\./, '')
  const base = telling.split(/[\\/]/).at(-1) ?? ''
  return host || base.replace(/@.*|\.\w+$|(mcp|server)-|-(mcp|server)/g, '') || 'server'
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? ''
}

function find(text: string, name: string): { pair: Node; value: Node } {
  const found = pairsOf(blockOf(text).block).find((each) => each.name === name)
  if (found === undefined) throw refusal(`The server "${name}" is no longer in the file.`)
  return found
}

/** Adds an entry, or puts it in the place of the one named `replaced`. */
export function withEntry(text: string, entry: Written, replaced?: string): string {
  const { path, block } = blockOf(text)
  if (entry.name !== replaced && pairsOf(block).some(({ name }) => name === entry.name))
    throw refusal(`There is already a server "${entry.name}". Give this one another name, or edit that one.`)
  if (replaced === undefined && pairsOf(block).length >= MAX_SERVERS)
    throw refusal(`A file can have up to ${MAX_SERVERS} servers.`)
  const start = parse(text) ? text : `${text}${text && '\n'}{}\n`
  const placed =
    replaced === undefined ? applyEdits(start, modify(start, [...path, entry.name], 0, FORMAT)) : text
  const { offset, length } = find(placed, replaced ?? entry.name).pair
  const content = `${JSON.stringify(entry.name)}: ${entry.text.replaceAll('\n', `\n${indentAt(placed, offset)}`)}`
  return applyEdits(placed, [{ offset, length, content }])
}

/** jsonc-parser's own removal takes the comments around an entry with it. */
export function withoutEntry(text: string, name: string): string {
  const { pair } = find(text, name)
  const previous = pair.parent?.children?.[pair.parent.children.indexOf(pair) - 1]
  const commaAfter = ({ offset, length }: Node): number | null => {
    const gap = /^(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/.exec(text.slice(offset + length))
    return gap && offset + length + gap[0].length - 1
  }
  const comma = commaAfter(pair) ?? (previous && commaAfter(previous)) ?? null
  const endsLine = /^,?[ \t]*\n/.test(text.slice(pair.offset + pair.length))
  const lead = (endsLine && /\n[ \t]*$/.exec(text.slice(0, pair.offset))?.[0].length) || 0
  return applyEdits(text, [
    { offset: pair.offset - lead, length: pair.length + lead, content: '' },
    ...(comma === null ? [] : [{ offset: comma, length: 1, content: '' }]),
  ])
}

export function withEnabled(text: string, name: string, on: boolean): string {
  const has = (key: string): boolean => pairsOf(find(text, name).value).some((each) => each.name === key)
  const set = (from: string, key: string, value: boolean): string =>
    applyEdits(from, modify(from, [...blockOf(from).path, name, key], value, FORMAT))
  return set(has('enabled') ? set(text, 'enabled', on) : text, 'disabled', !on)
}
