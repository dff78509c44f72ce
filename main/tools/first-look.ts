/** What a careful agent would look at first: the project's files, and those that the prompt names. */
import { stat } from 'node:fs/promises'
import { posix } from 'node:path'
import type { JsonObject, ToolResult } from '../../shared/messages.ts'
import { type Folders, locate } from '../guardrails/place.ts'
import type { Look } from '../kernel/toolbox.ts'

/** Gives the result of a call that needed no approval and worked, or null. */
export type Peek = (tool: 'search' | 'read', args: JsonObject) => Promise<ToolResult | null>

/** A larger project is shown by its top folder alone. */
const MAX_LISTED = 30
const MAX_READS = 3
/** Reading more unasked would keep the user waiting for what may not be needed. */
const MAX_READ_BYTES = 3000
const MAX_WORDS = 200
/** The model is given what it needs of these, and would take one that is listed for the file to work on. */
const FOR_AGENTS = /^(AGENTS|CLAUDE)\.md$|^\.(agents|claude|cursor|flotilla)\/|(^|\/)SKILL\.md$/
const IMPORTS = /^.*\b(import|require|include|use|source)\b.*$/gm

export async function firstLook(prompt: string, folders: Folders, peek: Peek): Promise<Look> {
  const found = (await peek('search', {}))?.text.split('\n') ?? []
  // Lines in brackets, and the one for no files, are the tool's own words.
  const files = found.filter((line) => !/^(\[|No files\. )/.test(line))
  const whole = files.length <= MAX_LISTED && (files.length === found.length || files.length === 0)
  const names = (whole ? files : await topFolder(peek)).filter((name) => !FOR_AGENTS.test(name))
  const shown: Look['shown'] = []
  let bytes = 0
  const named = pathsIn(prompt, files)
  // A set also goes through what is added to it meanwhile.
  const paths = new Set([...named, ...hintedAt(prompt, files)])
  for (const path of paths) {
    const place = await locate(folders, path).catch(() => null)
    // Naming a secret is not asking for it to be read, in any mode.
    if (!place || place.secret || place.outside) continue
    const stats = await stat(place.path).catch(() => null)
    if (!stats?.isFile() || bytes + stats.size > MAX_READ_BYTES) continue
    const result = await peek('read', { path })
    // No image follows a first look.
    if (result === null || result.images) continue
    bytes += stats.size
    if (named.includes(path))
      for (const used of hintedAt(result.text.match(IMPORTS)?.join('\n') ?? '', files)) paths.add(used)
    if (shown.push({ path, text: result.text, seen: result.seen }) === MAX_READS) break
  }
  return { names, whole, shown }
}

async function topFolder(peek: Peek): Promise<string[]> {
  const entries = (await peek('read', { path: '.' }))?.text.split('\n') ?? []
  return entries.filter((entry) => /^[^.[]/.test(entry)).slice(0, MAX_LISTED)
}

/** The words that may be paths. A bare name stands for the one file that has it. */
function pathsIn(prompt: string, files: string[]): string[] {
  const byName = Map.groupBy(files, (file) => posix.basename(file))
  const paths = (prompt.match(/[^\s"'`,;:!?()[\]<>@]+/g) ?? [])
    .map((word) => word.replace(/^\.\/|\.+$/g, ''))
    .filter((word) => /[./]/.test(word) || files.includes(word))
    .map((word) => (byName.get(word)?.length === 1 ? (byName.get(word)?.[0] ?? word) : word))
  return [...new Set(paths)].slice(0, MAX_WORDS)
}

/** The files that a word stands for, such as package for package.json, where no other file has that stem. */
function hintedAt(text: string, files: string[]): string[] {
  const byStem = Map.groupBy(files, (file) => posix.parse(file).name.toLowerCase())
  const words = text.toLowerCase().match(/[\p{L}\d_-]{4,}/gu) ?? []
  return words.flatMap((word) => (byStem.get(word)?.length === 1 ? (byStem.get(word) ?? []) : []))
}
