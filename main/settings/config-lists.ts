/** What the lists of rules and of hooks share. */
import { type Document, isMap, isScalar, isSeq, type Pair, YAMLSeq } from 'yaml'
import { FlotillaError } from '../../shared/errors.ts'
import { isEmpty, keyOf, quoted } from './config-kinds.ts'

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
