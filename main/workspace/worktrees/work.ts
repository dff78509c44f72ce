/** What the project and a worktree hold right now. Nothing here changes either. */
import { existsSync } from 'node:fs'
import { lstat, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { FlotillaError } from '../../../shared/errors.ts'
import type { Repository, WorktreeStatus } from '../../../shared/worktree.ts'
import { type GitOptions, git } from '../git.ts'
import { isWithin, realPath, shownPath } from '../paths.ts'
import { isSecret } from '../secrets.ts'
import { diffTrees, type Entry, editTree, ownCommit, resolveName, treeOf } from './objects.ts'
import { inFolder, inProject, withIndex } from './repository.ts'
import type { Site, WorktreeRecord } from './site.ts'
import { copyIndex, dropAssumptions, snapshot } from './snapshot.ts'

/** Ends the name of the project's version of a file that cannot hold markers. */
export const PROJECT_COPY = '~project'

/** Of any session, since a fork has those of its source. */
const MARKER = /(<{7}|>{7}) flotilla\/\w+\/(session|project)/

/** `at` names an index that matches `tree`. */
export interface Snapshot {
  tree: string
  at: GitOptions
}

export function isPresent(site: Site, record: WorktreeRecord): boolean {
  return record.whole && existsSync(site.root(record.repository))
}

export async function snapshotProject(
  site: Site,
  repository: Repository,
  scratch: string,
  known: string[] = [],
): Promise<Snapshot> {
  const { top } = repository
  const index = join(scratch, 'project.index')
  await copyIndex(
    await git(['rev-parse', '--path-format=absolute', '--git-path', 'index'], { cwd: top }),
    index,
  )
  const at = withIndex(inProject(repository), index)
  await dropAssumptions(at)
  const data = await realPath(site.dataDir)
  const own = isWithin(top, data) ? `${shownPath(top, data)}/` : null
  // In git's objects a secret would be open to every sandbox, and would go with a push of the branch.
  const without = (path: string): boolean =>
    (own !== null && path.startsWith(own)) || isSecret(top, join(top, path))
  return { tree: await snapshot(at, { known, nested: 'skip', without }), at }
}

/** The project's last commit or, where it has uncommitted work, a commit of that on top. */
export async function commitOfProject(
  at: GitOptions,
  tree: string,
): Promise<{ commit: string; dirty: boolean }> {
  const head = await resolveName(at, 'HEAD^{commit}')
  if (head !== null && (await treeOf(at, head)) === tree) return { commit: head, dirty: false }
  return {
    commit: await ownCommit(at, tree, head ? [head] : [], 'Uncommitted work in the project'),
    dirty: true,
  }
}

/** The worktree's files as they are, whatever the agent has staged or committed. */
export async function snapshotFolder(site: Site, record: WorktreeRecord, scratch: string): Promise<Snapshot> {
  const index = join(scratch, 'worktree.index')
  const at = withIndex(inFolder(record.repository, site.root(record.repository)), index)
  await copyIndex(site.index, index)
  await git(['read-tree', '-i', '--reset', record.base], at)
  const [tip, also] = await Promise.all([tipOf(record), site.written()])
  return { tree: await snapshot(at, { known: [tip], also, nested: 'files' }), at }
}

/** The session's work: the worktree's files, less those that are just as the set-up command left them. */
export async function workOf(site: Site, record: WorktreeRecord, scratch: string): Promise<Snapshot> {
  const { tree: files, at } = await snapshotFolder(site, record, scratch)
  if (record.pending) return { tree: record.pending, at }
  let tree = files
  for (const [before, after] of record.setUps.toReversed()) {
    const touched = new Set((await diffTrees(at, after, tree)).map(({ path }) => path))
    const left = (await diffTrees(at, before, after)).filter(({ path }) => !touched.has(path))
    const undone = left.map(({ path, from }): [string, Entry | null] => [path, from])
    tree = await editTree(withIndex(at, join(scratch, 'edit.index')), tree, undone)
  }
  return { tree, at }
}

/** The start stands in for a branch that has been deleted. */
export async function tipOf({ repository, branch, start }: WorktreeRecord): Promise<string> {
  return (await resolveName(inProject(repository), `refs/heads/${branch}^{commit}`)) ?? start
}

/** Those of the conflicts that were handed back which are still there. */
export async function unresolved(site: Site, { repository, conflicts }: WorktreeRecord): Promise<string[]> {
  const left: string[] = []
  for (const path of conflicts) {
    const file = join(site.root(repository), path)
    if (existsSync(file + PROJECT_COPY) || (await hasMarkers(file))) left.push(path)
  }
  return left
}

export async function hasMarkers(file: string): Promise<boolean> {
  if (!(await lstat(file).catch(() => null))?.isFile()) return false
  return MARKER.test(await readFile(file, 'latin1'))
}

export interface Holdings extends WorktreeStatus {
  tip: string
  /** Null when the folder is gone. */
  work: string | null
  /** A branch of the user's own has the tip. */
  landed: boolean
}

export async function holdingsOf(site: Site, record: WorktreeRecord): Promise<Holdings> {
  const { top, gitDir } = record.repository
  if (!existsSync(gitDir))
    throw new FlotillaError('input', `The repository at ${top} does not exist. It may have been moved.`)
  const at = inProject(record.repository)
  const present = isPresent(site, record)
  const work = present ? (await site.withScratch((scratch) => workOf(site, record, scratch))).tree : null
  const files = (await diffTrees(at, record.base, work ?? record.base)).map(({ path }) => path)
  const tip = await tipOf(record)
  const moved = tip !== record.start
  const onBranch = moved && work === (await treeOf(at, tip))
  const landed = moved && (await isLanded(at, tip))
  const unmerged =
    files.length > 0 ? !(onBranch && landed) : moved && !onBranch && !landed && tip !== record.applied
  const committed = tip === record.committed && (onBranch || files.length === 0)
  return {
    present,
    files,
    unmerged,
    committed,
    atRisk: unmerged && !committed,
    unresolved: present ? await unresolved(site, record) : [],
    startedDirty: record.startedDirty,
    tip,
    work,
    landed,
  }
}

async function isLanded(at: GitOptions, tip: string): Promise<boolean> {
  const refs = await git(['for-each-ref', '--format=%(refname)', '--contains', tip, 'refs/heads'], at)
  return refs.split('\n').some((ref) => ref !== '' && !/^refs\/heads\/flotilla[/-]/.test(ref))
}
