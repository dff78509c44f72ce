/** Puts a worktree on disk. */
import { existsSync } from 'node:fs'
import { lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import type { Repository } from '../../../shared/worktree.ts'
import { type GitOptions, git } from '../git.ts'
import { realPath } from '../paths.ts'
import { removeAll } from './disk.ts'
import { setRef } from './objects.ts'
import { inFolder, inProject, withIndex } from './repository.ts'
import type { Site, WorktreeRecord } from './site.ts'
import { copyIndex } from './snapshot.ts'
import { commitOfProject, snapshotFolder, snapshotProject, tipOf, workOf } from './work.ts'

export interface Plan {
  repository: Repository
  /** It gets a number if it is taken. */
  branch: string
}

/** The record of a worktree that starts from the project as it is now. */
export function startFromProject(site: Site, { repository, branch }: Plan): Promise<WorktreeRecord> {
  return site.withScratch(async (scratch) => {
    const { tree, at } = await snapshotProject(site, repository, scratch)
    const { commit, dirty } = await commitOfProject(at, tree)
    const blank = { setUps: [], pending: null, applied: null, committed: null, merged: null, conflicts: [] }
    return { ...blank, repository, branch, whole: false, start: commit, startedDirty: dirty, base: tree }
  })
}

/** The record of one that goes on from another worktree's work. */
export async function startFromWorktree(
  source: Site,
  of: WorktreeRecord,
  branch: string,
): Promise<WorktreeRecord> {
  const { tree } = await source.withScratch((scratch) => workOf(source, of, scratch))
  return { ...of, branch, whole: false, setUps: [], pending: tree, committed: null }
}

/** The files are those of the start, which no agent has written: the set-up command runs them outside the sandbox. */
export async function makeWorktree(
  site: Site,
  wanted: WorktreeRecord,
  { tip = wanted.start, signal }: { tip?: string; signal?: AbortSignal } = {},
): Promise<WorktreeRecord> {
  const { repository } = wanted
  const at = inProject(repository)
  const record = await site.save({ ...wanted, branch: await freeBranch(at, wanted.branch) })
  await setRef(at, `refs/heads/${record.branch}`, tip)
  await mkdir(site.root(repository), { recursive: true })
  await rm(site.index, { force: true })
  await checkOut(site, record, record.start, signal)
  await link(site, record)
  return site.save({ ...record, whole: true })
}

/** Runs the set-up command, and notes what it changed, since that is not the session's work. */
export async function aroundSetUp<Value>(
  site: Site,
  record: WorktreeRecord,
  run: () => Promise<Value>,
): Promise<Value> {
  const files = async (): Promise<string> =>
    (await site.withScratch((scratch) => snapshotFolder(site, record, scratch))).tree
  const before = await files()
  const value = await run()
  const after = await files()
  if (after !== before) await site.save({ ...record, setUps: [...record.setUps, [before, after]] })
  return value
}

/** Gives a fork the files of its source. */
export async function takePending(site: Site, record: WorktreeRecord): Promise<void> {
  if (record.pending === null) return
  await checkOut(site, record, record.pending)
  await site.save({ ...record, pending: null })
}

/** Joins the folder to the repository again if that has been broken, so that git works in it. */
export async function mend(site: Site, record: WorktreeRecord): Promise<void> {
  const admin = site.admin(record.repository)
  const marker = join(site.root(record.repository), '.git')
  const leadsTo = async (file: string, from: string, target: string): Promise<boolean> => {
    if (!(await lstat(file)).isFile()) return false
    const text = (await readFile(file, 'utf8')).replace(/^gitdir: /, '').trim()
    return (await realPath(resolve(from, text))) === (await realPath(target))
  }
  const sound = await Promise.all([
    leadsTo(marker, site.root(record.repository), admin),
    leadsTo(join(admin, 'gitdir'), admin, marker),
    leadsTo(join(admin, 'commondir'), admin, record.repository.gitDir),
  ]).catch(() => [false])
  if (sound.includes(false) || !existsSync(join(admin, 'HEAD'))) await link(site, record)
}

/** Makes the folder a worktree on its branch, with nothing staged. Its files stay as they are. */
export async function link(site: Site, record: WorktreeRecord): Promise<void> {
  const { repository, branch } = record
  const at = inProject(repository)
  const root = await realPath(site.root(repository))
  const admin = site.admin(repository)
  const tip = await tipOf(record)
  await setRef(at, `refs/heads/${branch}`, tip)
  await removeAll(admin)
  await site.withScratch(async (scratch) => {
    // Git takes only an empty folder, and names its own after it.
    const empty = join(scratch, basename(admin))
    await git(['worktree', 'add', '--quiet', '--no-checkout', '--force', empty, branch], at)
    // A sparse checkout of the user's would be copied.
    for (const name of ['config.worktree', 'info']) await removeAll(join(admin, name))
    await removeAll(join(root, '.git'))
    await writeFile(join(root, '.git'), `gitdir: ${forward(admin)}\n`, { flag: 'wx' })
    await writeFile(join(admin, 'gitdir'), `${forward(join(root, '.git'))}\n`)
  })
  await copyIndex(site.index, join(admin, 'index'))
  await git(['read-tree', '-i', '--reset', tip], withIndex(inFolder(repository, root), join(admin, 'index')))
}

async function checkOut(
  site: Site,
  { repository }: WorktreeRecord,
  tree: string,
  signal?: AbortSignal,
): Promise<void> {
  const root = site.root(repository)
  await rm(`${site.index}.lock`, { force: true })
  await git(['read-tree', '-u', '--reset', tree], {
    ...withIndex(inFolder(repository, root), site.index),
    signal,
  })
  // Git keeps no empty folder, and the project may be one.
  await mkdir(join(root, repository.prefix), { recursive: true })
}

async function freeBranch(at: GitOptions, wanted: string): Promise<string> {
  const names = await git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'], at)
  const taken = new Set(names.split('\n'))
  // A branch cannot also be a folder of branches.
  const stem = taken.has('flotilla') ? wanted.replace('/', '-') : wanted
  let name = stem
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`
  return name
}

function forward(path: string): string {
  return process.platform === 'win32' ? path.replaceAll('\\', '/') : path
}
