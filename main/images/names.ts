import type { Attachment } from '../../shared/attachments.ts'

const MAX_NAME_CHARS = 120

/** A file's name as one short line with no folder in it, since it is shown and goes into prompts. */
export function tidyName(name: string): string {
  const last = name.split(/[\\/]/).at(-1) ?? ''
  const clean = last
    .toWellFormed()
    .normalize()
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, ' ')
    .trim()
  const letters = [...clean]
  if (letters.length <= MAX_NAME_CHARS) return clean || 'attachment'
  return `${letters.slice(0, MAX_NAME_CHARS - 11).join('')}…${letters.slice(-10).join('')}`
}

/** The name, or `name-2.ext` and so on if other content has it. */
export function freeName(wanted: string, hash: string, others: Attachment[]): string {
  const taken = new Set(others.filter((other) => other.hash !== hash).map(({ name }) => name.toLowerCase()))
  let name = wanted
  for (let count = 2; taken.has(name.toLowerCase()); count += 1)
    name = wanted.replace(/(\.[^.]*)?$/, `-${count}$1`)
  return name
}
