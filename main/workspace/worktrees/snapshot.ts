/** Turns working files into a tree, through an index that is not the user's. */
import { copyFile, lstat, realpath, stat, utimes } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { nullIfMissing } from '../file-errors.ts'
import { type GitOptions, git, gitList, runGit } from '../git.ts'

export interface SnapshotOptions {
  /** Trees whose files count even where they are ignored. */
  known: string[]
  /** Relative paths that count even where they are ignored. */
  also?: string[]
  /** Whether a repository inside counts as plain files, or is left out. */
  nested: 'files' | 'skip'
  /** Whether to leave out an untracked file, by its relative path. */
  without?(path: string): boolean
}

/** Git trusts a file's recorded time only if the index is younger, so the copy must not look newer. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const stats = await stat(from).catch(nullIfMissing)
  if (stats === null) return
  await copyFile(from, to)
  await utimes(to, stats.atime, Math.floor(stats.mtimeMs / 1000))
}

/**
 * Brings the index that `at` names up to date with the files, and returns its tree. `git add` would
 * run git inside any nested repository, under that repository's own settings.
 */
export async function snapshot(
  at: GitOptions,
  { known, also = [], nested, without }: SnapshotOptions,
): Promise<string> {
  const fields = await names(['diff-files', '-z', '--name-status', '--no-renames', '--ignore-submodules'], at)
  const changed = fields.filter((_, index) => index % 2 === 1)
  const deleted = changed.filter((_, index) => fields[index * 2] === 'D')
  await update(at, ['--force-remove'], deleted)
  const gone = new Set(deleted)
  const wanted = changed.filter((path) => !gone.has(path))
  const others = (await untracked(at, nested)).filter(
    (path) => !without?.(Buffer.from(path, 'latin1').toString()),
  )
  await update(
    at,
    ['--add', '--remove', '--replace'],
    [...wanted, ...others, ...(await filesAmong(at.cwd, also))],
  )
  for (const tree of known) await update(at, ['--add', '--remove', '--replace'], await unlisted(at, tree))
  return git(['write-tree'], at)
}

/** Has git look at the files that the user told it to overlook, so that no edit of theirs is written over. */
export async function dropAssumptions(at: GitOptions): Promise<void> {
  const entries = await names(['ls-files', '-z', '-v'], at)
  const tagged = (tags: RegExp): string[] =>
    entries.flatMap((entry) => (tags.test(entry) ? entry.slice(2) : []))
  await update(at, ['--no-assume-unchanged'], tagged(/^[hs]/))
  const skipped = tagged(/^s/i).map((path) => Buffer.from(path, 'latin1').toString())
  await update(at, ['--no-skip-worktree'], await filesAmong(at.cwd, skipped))
}

async function untracked(at: GitOptions, nested: SnapshotOptions['nested']): Promise<string[]> {
  const paths = await names(['ls-files', '-z', '--others', '--exclude-standard'], at)
  const repositories = paths.filter((path) => path.endsWith('/'))
  if (repositories.length === 0 || nested === 'skip') return paths.filter((path) => !path.endsWith('/'))
  // Git looks into a repository only if the index has a file in there.
  const empty = await git(['hash-object', '-w', '--stdin'], at)
  const markers = repositories.map((path) => `${path}.flotilla-marker`)
  await update(
    at,
    [],
    markers.map((path) => `100644 ${empty}\t${path}`),
    '--index-info',
  )
  const all = await untracked(at, nested)
  await update(at, ['--force-remove'], markers)
  return all
}

/** The files of `tree` that are on disk and not in the index. */
async function unlisted(at: GitOptions, tree: string): Promise<string[]> {
  const args = ['diff-index', '--cached', '-z', '--name-only', '--no-renames', '--diff-filter=D', tree]
  return filesAmong(at.cwd, await gitList(args, at))
}

async function filesAmong(top: string, paths: string[]): Promise<string[]> {
  const root = await realpath(top)
  const files: string[] = []
  for (const path of paths) {
    const whole = join(root, path)
    const stats = await lstat(whole).catch(() => null)
    if (stats && !stats.isDirectory() && (await realpath(dirname(whole))) === dirname(whole))
      files.push(Buffer.from(path).toString('latin1'))
  }
  return files
}

/** One character a byte, since a name need not be UTF-8. */
async function names(args: string[], at: GitOptions): Promise<string[]> {
  return (await runGit(args, at)).stdout.toString('latin1').split('\0').slice(0, -1)
}

async function update(at: GitOptions, flags: string[], lines: string[], source = '--stdin'): Promise<void> {
  if (lines.length === 0) return
  const input = Buffer.from(`${lines.join('\0')}\0`, 'latin1')
  await git(['update-index', ...flags, '-z', source], { ...at, input })
}
