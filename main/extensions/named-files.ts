/** The files of a project that its hooks' and servers' command lines name. Trust covers them, since an agent can write there. */
import { type Stats, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { Site } from '../../shared/trust.ts'
import { isWithin } from '../workspace/paths.ts'
import { type Files, hooksIn } from './bundles/contents.ts'
import { decodeFile, writtenEntries } from './mcp/document.ts'
import { readEntry } from './mcp/entry.ts'

interface Line {
  cwd: string
  /** Each is a whole argument, or text for a shell. */
  texts: string[]
}

const MAX_WORDS = 5000
const MAX_FOLDERS = 10
/** What a command writes would end the trust at every run. */
const DATA = /\.(log|jsonl|ndjson|csv|tsv|md|db|sqlite3?|duckdb)$/i
const OUTPUT = />>?[ \t]*(?:"[^"`(]*"|'[^']*'|[^\s;&|<>()"'`])+/g
const WORD = /(?:"[^"]*"|'[^']*'|\\ |[^\s;&|<>()"'`])+/g
const BREAK = /[\s;&|<>()"'`=,:]+/
const FOLDER =
  /\$\{?(FLOTILLA_FOLDER|workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR)\b(?:(?::-[^{}]*)?\})?/g
const HOME = /^~(?=[\\/])|\$HOME\b|\$\{(userHome|(env:)?HOME)\}/g
/** Any other variable, or a command such as `$(git rev-parse --show-toplevel)`, is taken for the working folder. */
const UNKNOWN = /^(\$\w+|\$\{[^{}]*\})(?=[\\/])/

/** Absolute paths. It errs towards too many: any word that names a file counts, also from a folder that an earlier word names. */
export function namedFiles(own: Files, site: Site): string[] {
  const inside = (path: string): boolean => isWithin(site.folder, path) || isWithin(site.project, path)
  const named = new Set<string>()
  let count = 0
  for (const { cwd, texts } of [...hookLines(own), ...serverLines(own)]) {
    const folders = new Set([cwd])
    for (const word of new Set(texts.flatMap(wordsOf))) {
      if (++count > MAX_WORDS) throw new Error("The project's commands have more than 5,000 words.")
      const filled = word
        .replace(FOLDER, () => site.folder)
        .replace(HOME, () => homedir())
        .replace(UNKNOWN, '.')
      for (const path of [...folders].map((folder) => resolve(folder, filled)).filter(inside)) {
        const stats = statsOf(path)
        if (stats?.isDirectory() && folders.size < MAX_FOLDERS) folders.add(path)
        if (stats?.isFile() && !DATA.test(path)) named.add(path)
      }
    }
  }
  return [...named]
}

function wordsOf(text: string): string[] {
  const read = text
    .replace(/\$\{(pathSeparator|\/)\}/g, '/')
    .replace(/(\$\([^()]*\)|`[^`]*`)(?="?\/)/g, '.')
    .replace(OUTPUT, ' ')
  const words = (read.match(WORD) ?? []).map((word) => word.replace(/["']|\\(?= )/g, ''))
  // The pieces are for `--import=./a.js`, and for a line inside quotes, as after `sh -c`.
  const values = [text, ...words].map((word) => word.replace(/^[\w-]+=/, ''))
  return [text, ...words, ...values, ...words.flatMap((word) => word.split(BREAK))].filter(Boolean)
}

function hookLines(own: Files): Line[] {
  const folders = own.paths.flatMap(
    (path) => /^(\.flotilla\/(?:bundles\/[^/]+\/)?)hooks\.ya?ml$/i.exec(path)?.[1] ?? [],
  )
  return folders.flatMap((folder) => {
    const cwd = folder.includes('bundles') ? join(own.folder, folder) : own.folder
    return orNone(() => hooksIn(own, folder)).map(({ command }) => ({ cwd, texts: [command] }))
  })
}

function serverLines({ folder, paths, read }: Files): Line[] {
  return paths
    .filter((path) => /^\.(flotilla\/|cursor\/)?mcp\.json$/.test(path))
    .flatMap((path) => orNone(() => writtenEntries(decodeFile(read(path)).text)))
    .flatMap((written) => orNone(() => [readEntry(written)]))
    .filter(({ disabled }) => !disabled)
    .map(({ cwd = '', envFile = '', target, args, env }) => ({
      cwd: folder,
      texts: [cwd, envFile, target, ...args, ...Object.values(env)],
    }))
}

/** What cannot be read does not run, and is reported where it is listed. */
function orNone<Item>(read: () => Item[]): Item[] {
  try {
    return read()
  } catch {
    return []
  }
}

/** Most words are no paths, and some are too long to be one. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}
