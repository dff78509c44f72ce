/** Takes working files from one tree to another: all of them, or none. */
import type { Stats } from 'node:fs'
import * as fs from 'node:fs/promises'
import { dirname, join, posix } from 'node:path'
import { FlotillaError } from '../../../shared/errors.ts'
import { namesOf } from '../../../shared/worktree.ts'
import { swapIn } from '../atomic-write.ts'
import { causeOf, hasCode } from '../file-errors.ts'
import { type GitOptions, git, gitList } from '../git.ts'
import { type Change, diffTrees, EXECUTABLE_MODE } from './objects.ts'
import { withIndex } from './repository.ts'
import type { Snapshot } from './work.ts'

type Undo = () => Promise<unknown>

/** Returns the paths that it changed. */
export async function writeChanges(
  { tree, at }: Snapshot,
  target: string,
  scratch: string,
): Promise<string[]> {
  const top = at.cwd
  const changes = await diffTrees(at, tree, target)
  const paths = changes.map(({ path }) => path)
  if (changes.length === 0) return paths
  const written = changes.filter(({ to }) => to)
  const fresh = await stage(at, target, written, join(scratch, 'new'))
  const old = await stage(
    at,
    tree,
    written.filter(({ from }) => from),
    join(scratch, 'old'),
  )
  for (const change of written) await keepHabits(change, top, old, fresh)
  await refuseObstacles(top, changes)
  await refuseLateEdits(at, paths)

  const undos: Undo[] = []
  const ordered = [...changes.filter(({ to }) => !to), ...written]
  for (const [index, { path, to }] of ordered.entries()) {
    try {
      await replace(top, path, to && join(fresh, path), join(scratch, `backup-${index}`), undos)
    } catch (error) {
      let undone = true
      for (const undo of undos.toReversed())
        undone = await undo().then(
          () => undone,
          () => false,
        )
      const outcome = undone ? 'Nothing was changed.' : 'Some files could not be put back as they were.'
      throw new FlotillaError('input', `${path} cannot be written: ${causeOf(error)}. ${outcome}`)
    }
  }
  return paths
}

/** Checks the files out into a folder of their own, through the repository's filters and line ends. */
async function stage(at: GitOptions, tree: string, changes: Change[], folder: string): Promise<string> {
  if (changes.length === 0) return folder
  const own = withIndex(at, `${folder}.index`)
  await git(['read-tree', tree], own)
  const input = changes.map(({ path }) => `${path}\0`).join('')
  await git(['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'], { ...own, input })
  return folder
}

/** A file keeps its permissions, and its line ends where they are not the ones that git would give it. */
async function keepHabits(
  { path, from, to }: Change,
  top: string,
  old: string,
  fresh: string,
): Promise<void> {
  const [present, before, after] = [top, old, fresh].map((folder) => join(folder, path)) as [
    string,
    string,
    string,
  ]
  const stats = await lstatOrNull(present)
  if (!from || !stats?.isFile() || !(await fs.lstat(after)).isFile()) return
  if ((await fs.lstat(before)).isFile() && (await fs.lstat(before)).size !== stats.size) {
    const [own, gits] = await Promise.all([fs.readFile(present, 'latin1'), fs.readFile(before, 'latin1')])
    const end = ['\n', '\r\n'].find((candidate) => gits.replace(/\r?\n/g, candidate) === own)
    if (end) await fs.writeFile(after, (await fs.readFile(after, 'latin1')).replace(/\r?\n/g, end), 'latin1')
  }
  const mode = stats.mode & 0o777
  const changed = to?.mode === EXECUTABLE_MODE ? mode | ((mode & 0o444) >> 2) : mode & 0o666
  await fs.chmod(after, from.mode === to?.mode ? mode : changed)
}

/** No snapshot has an ignored file, so writing over one would lose it. */
async function refuseObstacles(top: string, changes: Change[]): Promise<void> {
  // Some file systems ignore case.
  const leaving = new Set(changes.flatMap(({ path, to }) => (to ? [] : path.toLowerCase())))
  const blocked = new Set<string>()
  for (const { path } of changes.filter(({ from }) => !from)) {
    const parts = path.split('/')
    for (let depth = 1; depth <= parts.length; depth++) {
      const way = parts.slice(0, depth).join('/')
      const stats = await lstatOrNull(join(top, way))
      if (stats?.isDirectory()) continue
      if (stats && !leaving.has(way.toLowerCase())) blocked.add(way)
      break
    }
  }
  if (blocked.size === 0) return
  throw new FlotillaError(
    'input',
    `Nothing was changed: ${namesOf([...blocked])} would be written over in ${top}, where git does not track it. Move it away first.`,
  )
}

async function refuseLateEdits(at: GitOptions, paths: string[]): Promise<void> {
  const edited = new Set(await gitList(['diff-files', '-z', '--name-only', '--ignore-submodules'], at))
  const late = paths.filter((path) => edited.has(path))
  if (late.length > 0)
    throw new FlotillaError('input', `Nothing was changed: ${namesOf(late)} is being edited. Try again.`)
}

/** Puts `source` at `path`, or with null removes it. Each step leaves the way to take it back. */
async function replace(
  top: string,
  path: string,
  source: string | null,
  backup: string,
  undos: Undo[],
): Promise<void> {
  const file = join(top, path)
  const stats = await lstatOrNull(file)
  const exists = stats !== null && !stats.isDirectory()
  if (exists) await copy(file, backup)
  if (source === null) {
    if (!exists) return
    await fs.unlink(file)
    undos.push(() => put(backup, file))
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder))
      if (
        !(await removeFolder(join(top, folder), undos).then(
          () => true,
          () => false,
        ))
      )
        break
    return
  }
  if (stats?.isDirectory()) await removeFolder(file, undos)
  const created = await fs.mkdir(dirname(file), { recursive: true })
  if (created) undos.push(() => fs.rm(created, { recursive: true }))
  await put(source, file)
  undos.push(() => (exists ? put(backup, file) : fs.unlink(file)))
}

/** Only an empty one. */
async function removeFolder(folder: string, undos: Undo[]): Promise<void> {
  const { mode } = await fs.lstat(folder)
  await fs.rmdir(folder).catch((error: unknown) => {
    throw hasCode(error, 'ENOTEMPTY', 'EEXIST') ? new Error('a folder with other files has that name') : error
  })
  undos.push(() => fs.mkdir(folder, { mode }))
}

/** It is flushed, since the worktree may be discarded next. */
function put(source: string, file: string): Promise<void> {
  return swapIn(file, async (temporary) => {
    await copy(source, temporary)
    if ((await fs.lstat(temporary)).isSymbolicLink()) return
    // A read-only file cannot be opened for this.
    await using handle = await fs.open(temporary, 'r+').catch(() => null)
    await handle?.sync()
  })
}

async function copy(from: string, to: string): Promise<void> {
  if ((await fs.lstat(from)).isSymbolicLink()) await fs.symlink(await fs.readlink(from), to)
  else await fs.copyFile(from, to, fs.constants.COPYFILE_FICLONE)
}

function lstatOrNull(path: string): Promise<Stats | null> {
  return fs.lstat(path).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null
    throw error
  })
}
