import { tmpdir } from 'node:os'
import { dirname, join, parse, posix } from 'node:path'
import { execa } from 'execa'

export interface Match {
  path: string
  line: number
  text: string
}

export interface Pattern {
  pattern: string
  literal: boolean
}

export interface Query extends Pattern {
  /** An absolute path. */
  root: string
  isFolder: boolean
}

export class PatternError extends Error {}

const MAX_COLUMNS = 300
const WALK = ['--no-config', '--hidden', '--glob=!.git', '--no-require-git', '--sort=path', '--no-messages']

/** The absolute paths of a folder's files, in order, less those that are ignored. Links are not followed. */
export async function* listFiles(
  folder: string,
  signal: AbortSignal,
  extensions: string[] = [],
): AsyncGenerator<string> {
  const anyCase = (text: string): string => text.replace(/[a-z]/g, (char) => `[${char}${char.toUpperCase()}]`)
  const types = extensions.flatMap((extension) => [
    `--type-add=wanted:*${anyCase(extension)}`,
    '--type=wanted',
  ])
  for await (const line of ripgrep([...types, '--files', '--', '.'], folder, signal)) yield join(folder, line)
}

/** As `findMatches`, in lines that are in no file. */
export async function* matchLines(
  lines: string[],
  { pattern, literal }: Pattern,
  signal: AbortSignal,
): AsyncGenerator<Omit<Match, 'path'>> {
  const args = ['--line-number', '--smart-case', '--text', literal ? '--fixed-strings' : '--engine=auto']
  for await (const output of ripgrep(
    [...args, '--regexp', pattern, '--', '-'],
    tmpdir(),
    signal,
    lines.join('\n'),
  )) {
    const line = Number.parseInt(output, 10)
    yield { line, text: lines[line - 1] ?? '' }
  }
}

export async function* findMatches(query: Query, signal: AbortSignal): AsyncGenerator<Match> {
  const cwd = query.isFolder ? query.root : dirname(query.root)
  const args = [
    ...['--null', '--line-number', '--with-filename', '--no-heading', '--smart-case', '--crlf'],
    ...[`--max-columns=${MAX_COLUMNS}`, '--max-columns-preview'],
    query.literal ? '--fixed-strings' : '--engine=auto',
    ...['--regexp', query.pattern, '--', query.isFolder ? '.' : `./${parse(query.root).base}`],
  ]
  for await (const output of ripgrep(args, cwd, signal)) {
    const [, path, line, text = ''] = /^([^\0]+)\0(\d+):(.*)$/s.exec(output) ?? []
    if (path) yield { path: join(cwd, path), line: Number(line), text }
  }
}

/**
 * Matches a forward-slash path as .gitignore would: a glob with no slash holds at any depth, and `*`
 * takes names that start with a dot. ripgrep's own `--glob` would bring ignored files back.
 */
export function matchesGlob(path: string, glob: string): boolean {
  if (glob.startsWith('!')) return !matchesGlob(path, glob.slice(1))
  const anchored = glob.includes('/') ? glob.replace(/^\.?\//, '').replace(/\/$/, '/**') : `**/${glob}`
  // Node's wildcards skip a leading dot, so dots are hidden from them on both sides.
  return posix.matchesGlob(path.replaceAll('.', '\x01'), anchored.replaceAll('.', '\x01'))
}

/** A program inside the app's archive cannot be started, so the package keeps a copy beside it. */
export function outsideArchive(path: string): string {
  return path.replace(/([\\/]app\.asar)(?=[\\/])/, '$1.unpacked')
}

async function* ripgrep(
  args: string[],
  cwd: string,
  signal: AbortSignal,
  input?: string,
): AsyncGenerator<string> {
  // The package throws on import where it has no binary, which should cost one tool and not the app.
  const { rgPath } = await import('@vscode/ripgrep')
  const child = execa(outsideArchive(rgPath), [...WALK, ...args], {
    cwd,
    stdin: input === undefined ? 'ignore' : Buffer.from(input),
    buffer: { stdout: false },
    reject: false,
    cancelSignal: signal,
  })
  for await (const line of child) {
    let wanted = false
    try {
      yield line
      wanted = true
    } finally {
      // Leaving the loop waits for the process, so it must be ended first.
      if (!wanted) child.kill()
    }
  }
  const { exitCode, stderr, shortMessage } = await child
  signal.throwIfAborted()
  if (exitCode === undefined) throw new Error(`ripgrep did not run: ${shortMessage}`)
  // Status 2 with no message is an unreadable file among readable ones.
  if (exitCode === 2 && /regex|pattern|literal/.test(stderr)) throw new PatternError(stderr)
}
