/** What the lists of rules and of hooks share. */

import { type Document, isMap, isScalar, isSeq, type Pair, Scalar, type YAMLMap, YAMLSeq } from 'yaml'
import { FlotillaError } from '../../shared/errors.ts'
import { isEmpty, keyOf, quoted, type Reading, resolved } from './config-kinds.ts'

interface ListForm<Item> {
  noun: 'rule' | 'hook'
  example: string
  /** Null for one that is empty, or that it has refused. */
  read(item: unknown, index: number, reading: Reading): Item | null
  /** Why it cannot follow those before it, if it cannot. */
  problemAfter(item: Item, earlier: Item[]): string | null
}

/** The sound items. Each mistake is refused at its own line. */
export function readItems<Item>(
  pair: Pair,
  reading: Reading,
  { noun, example, read, problemAfter }: ListForm<Item>,
): Item[] {
  const node = resolved(pair.value, reading)
  if (!isSeq(node) && !isEmpty(node))
    reading.refuse(pair.key, `${noun}s must be a list, with a dash before each ${noun}: ${example}`)
  const items: Item[] = []
  for (const [index, written] of (isSeq(node) ? node.items : []).entries()) {
    const item = read(written, index, reading)
    const problem = item && problemAfter(item, items)
    if (problem) reading.refuse(written, problem)
    else if (item) items.push(item)
  }
  return items
}

interface OpenItem {
  /** Null if the item is empty, or is no set of fields, which is refused. */
  node: YAMLMap | null
  /** Returns null, for the reader to return in turn. */
  refuse(at: unknown, message: string): null
  wasRefused(): boolean
}

/** Begins to read one item, and remembers whether any of it is refused. */
export function openItem(item: unknown, reading: Reading, noun: string, example: string): OpenItem {
  const node = resolved(item, reading)
  let refused = false
  function refuse(at: unknown, message: string): null {
    refused = true
    reading.refuse(at, message)
    return null
  }
  if (!isEmpty(node) && !isMap(node)) refuse(item, `A ${noun} is a set of fields, such as ${example}`)
  return { node: isMap(node) ? node : null, refuse, wasRefused: () => refused }
}

/** A scalar's text, less a word processor's quotes and spaces. */
export function typedText({ value, type }: Scalar): string {
  const bare = type === Scalar.PLAIN ? String(value).replace(/^[“„‘](.*)[”“’]$/s, '$1') : String(value)
  return bare.replaceAll('\u00a0', ' ')
}

/** The list under a key, made if there is none. */
export function listToChange(document: Document, key: string): YAMLSeq {
  const old = document.get(key, true)
  if (old && !isSeq(old) && !isEmpty(old))
    throw new FlotillaError('input', `Nothing was saved: ${key} in config.yaml is not a list.`)
  const list = isSeq(old)
    ? old
    : Object.assign(new YAMLSeq(), { commentBefore: isScalar(old) ? old.comment : null })
  if (list.items.length === 0) list.flow = false
  document.set(key, list)
  return list
}

/** The comments above it stay, since they may be about its neighbours too. */
export function removeItem(list: YAMLSeq, index: number): void {
  const [gone] = list.items.splice(index, 1)
  const joined = (other: string | null | undefined): string | null =>
    [isMap(gone) && gone.commentBefore, other].filter(Boolean).join('\n') || null
  const next = list.items[index]
  if (isMap(next)) next.commentBefore = joined(next.commentBefore)
  else list.comment = joined(list.comment)
}

/** Between braces, a key with no value is usually the rest of a value that had a comma. */
export function unknownField(
  pair: Pair,
  inBraces: boolean | undefined,
  noun: string,
  nearest: string | undefined,
): string {
  const mend =
    pair.value === null && inBraces
      ? 'Put a value that has a comma in quotes, and a space after each colon.'
      : `The nearest is "${nearest}": correct it, or remove it.`
  return `${quoted(keyOf(pair))} is not a field of a ${noun}. ${mend}`
}
