/** Reads the Markdown files that enter a prompt unasked. */
import type { Stats } from 'node:fs'
import { lstat, readFile, realpath, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { FlotillaError } from '../../shared/errors.ts'
import { Rulebook } from '../guardrails/rulebook.ts'
import { decodeText } from '../workspace/encoding.ts'
import { causeOf, hasCode } from '../workspace/file-errors.ts'
import { isWithin, realPath } from '../workspace/paths.ts'
import { isSecret } from '../workspace/secrets.ts'
import { describeSize } from '../workspace/text-file.ts'
import { type Places, workingFolder } from './places.ts'

const MAX_BYTES = 1_000_000
const SECRET = 'It leads to a file that may hold secrets, so it is not followed.'
const PROSE_FILE = /\.(md|mdc|markdown|txt)$|rules$/i

/** `real` is the path with links resolved. */
export type Loaded = { text: string; real: string } | { problem: string }

export interface Found {
  path: string
  real: string
  stats: Stats
}

export interface Checks {
  /** Why the file may not be read, or null. */
  place?(file: Found): string | null
  content?(path: string, bytes: Buffer): string | null
}

/** Null when there is no such file. It never rejects. */
export async function loadMarkdown(path: string, checks: Checks = {}): Promise<Loaded | null> {
  try {
    const real = await realpath(path)
    const stats = await stat(real)
    refuse(checks.place?.({ path, real, stats }))
    if (!stats.isFile()) refuse('It is not a regular file.')
    if (stats.size > MAX_BYTES) refuse(`It is ${describeSize(stats.size)}, and the limit is 1 MB.`)
    const bytes = await readFile(real)
    refuse(checks.content?.(path, bytes))
    const text = decodeText(bytes)?.text
    if (text === undefined) return { problem: 'It is not text. Save it as UTF-8.' }
    return {
      text: text
        .replace(/^\uFEFF+/, '')
        .replace(/\r+\n?/g, (run) => (run.endsWith('\n') ? '\n' : '\n'.repeat(run.length)))
        .toWellFormed(),
      real,
    }
  } catch (error) {
    if (error instanceof FlotillaError) return { problem: error.message }
    const entry = await lstat(path).catch(() => null)
    if (entry === null) return null
    return {
      problem: hasCode(error, 'ENOENT')
        ? 'It is a link to nothing.'
        : `It cannot be read: ${causeOf(error)}.`,
    }
  }
}

function refuse(problem: string | null | undefined): void {
  if (problem) throw new FlotillaError('input', problem)
}

/** For the user's own files, which may be links into a project such as their dotfiles, where an agent writes. */
export function userCheck({ path, real }: Found): string | null {
  return isSecret(dirname(path), real) ? SECRET : notProse(real)
}

function notProse(real: string): string | null {
  return PROSE_FILE.test(real)
    ? null
    : `It is a link to ${real}, which is not Markdown, so it is not followed.`
}

/**
 * The checks for a file that an agent or a repository's author can write. Loading it must show the model
 * nothing that `read` would have asked about.
 */
export async function projectChecks(places: Places): Promise<(bound: string) => Required<Checks>['place']> {
  const [dataDir, folder] = await Promise.all([realPath(places.dataDir), workingFolder(places)])
  const rules = places.rules.filter(({ verdict, path }) => verdict !== 'allow' && path !== undefined)
  const origin = (places.worktree && places.project) ?? undefined
  const book = folder === null ? null : await Rulebook.open(rules, folder, origin)
  return (bound) =>
    ({ path, real }) => {
      if (isSecret(bound, real)) return SECRET
      if (!isWithin(bound, real) || (isWithin(dataDir, real) && !isWithin(dataDir, bound)))
        return `It is a link to ${real}, outside the project, so it is not followed.`
      const [match] = book?.forTool('read', { path: real, written: path }) ?? []
      return notProse(real) ?? (match ? `The rule "${match.rule.id}" guards it.` : null)
    }
}
