/** The ways to take a worktree's work further: into the project, back to the agent, or onto its branch. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { FlotillaError } from '../../../shared/errors.ts'
import { type Applied, namesOf } from '../../../shared/worktree.ts'
import { GitError, type GitOptions, git } from '../git.ts'
import { link } from './make.ts'
import { diffTrees, type Entry, editTree, mergeTrees, resolveName, setRef, treeOf } from './objects.ts'
import { inProject, withIndex } from './repository.ts'
import type { Site, WorktreeRecord } from './site.ts'
import {
  commitOfProject,
  hasMarkers,
  PROJECT_COPY,
  snapshotProject,
  tipOf,
  unresolved,
  workOf,
} from './work.ts'
import { writeChanges } from './write-changes.ts'

/** Changes the project's working files and nothing else of the user's. With a conflict, it changes nothing. */
export function applyWork(site: Site, record: WorktreeRecord): Promise<Applied> {
  return site.withScratch(async (scratch) => {
    const { work, project, merge } = await compare(site, record, scratch)
    if (!merge.clean) return { type: 'conflict', files: plainNames(site, merge.conflicts) }
    const files = await writeChanges(project, merge.tree, scratch)
    await site.save({ ...record, base: work.tree, applied: await tipOf(record) })
    return { type: 'applied', files }
  })
}

export interface Conflict {
  path: string
  /** `copy`: the project's version lies beside it. `moved`: one side deleted, renamed or replaced it. */
  how: 'markers' | 'copy' | 'moved'
}

/** Merges the project as it is now into the worktree, and leaves the conflicts there. While earlier ones remain, it only names those. */
export function mergeProject(site: Site, record: WorktreeRecord): Promise<Conflict[]> {
  return site.withScratch(async (scratch) => {
    if (record.pending) throw notSetUp()
    const left = await unresolved(site, record)
    if (left.length > 0) return describe(site, record, left)
    const { work, project, merge } = await compare(site, record, scratch)
    const { at } = work
    const taken = new Set((await diffTrees(at, work.tree, merge.tree)).map(({ path }) => path))
    // Where git can only keep the session's version, the next Apply would lose the project's.
    const copies = (await diffTrees(at, work.tree, project.tree)).flatMap(
      ({ path, from, to }): [string, Entry][] =>
        from && to && merge.conflicts.includes(path) && !taken.has(path) ? [[path + PROJECT_COPY, to]] : [],
    )
    const target = await editTree(withIndex(at, join(scratch, 'edit.index')), merge.tree, copies)
    await writeChanges(work, target, scratch)
    const { commit } = await commitOfProject(project.at, project.tree)
    // A revert can bring the markers of an earlier merge back.
    const conflicts = [...new Set([...record.conflicts, ...merge.conflicts])]
    await site.save({ ...record, base: project.tree, merged: commit, conflicts })
    return describe(site, record, merge.conflicts)
  })
}

async function describe(site: Site, { repository }: WorktreeRecord, paths: string[]): Promise<Conflict[]> {
  const conflicts: Conflict[] = []
  for (const path of paths) {
    const file = join(site.root(repository), path)
    const marked = await hasMarkers(file)
    conflicts.push({ path, how: existsSync(file + PROJECT_COPY) ? 'copy' : marked ? 'markers' : 'moved' })
  }
  return conflicts
}

/** Commits the work on the worktree's branch, in the user's name. Returns the commit. */
export async function commitWork(site: Site, record: WorktreeRecord, message: string): Promise<string> {
  await refuseUnresolved(site, record)
  const at = inProject(record.repository)
  const { tree } = await site.withScratch((scratch) => workOf(site, record, scratch))
  const tip = await tipOf(record)
  const unchanged = tree === (await treeOf(at, tip))
  if (unchanged && (tip === record.start || tip === record.committed))
    throw new FlotillaError('input', 'There is nothing to commit.')
  // With the project's commit as a parent, what came from the project does not show as the session's.
  const merged =
    record.merged !== tip && record.merged && (await resolveName(at, `${record.merged}^{commit}`))
  const commit = await userCommit(at, tree, merged ? [tip, merged] : [tip], message)
  await setRef(at, `refs/heads/${record.branch}`, commit)
  await link(site, await site.save({ ...record, committed: commit, merged: null }))
  return commit
}

async function userCommit(at: GitOptions, tree: string, parents: string[], message: string): Promise<string> {
  const signs = (await git(['config', '--type=bool', '--default=false', 'commit.gpgSign'], at)) === 'true'
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent]), ...(signs ? ['-S'] : [])]
  return git(args, { ...at, input: `${message.trim()}\n` }).catch((error: unknown) => {
    if (!(error instanceof GitError) || !/auto-detect|empty ident/.test(error.message)) throw error
    throw new FlotillaError(
      'input',
      'Git does not know who you are. Set user.name and user.email with git config.',
    )
  })
}

async function compare(site: Site, record: WorktreeRecord, scratch: string) {
  await refuseUnresolved(site, record)
  const work = await workOf(site, record, scratch)
  const project = await snapshotProject(site, record.repository, scratch, [record.base])
  const trees = { base: record.base, session: work.tree, project: project.tree }
  return { work, project, merge: await mergeTrees(project.at, trees, site.label) }
}

async function refuseUnresolved(site: Site, record: WorktreeRecord): Promise<void> {
  // A fork's files are not on disk yet, so their markers would be missed.
  if (record.pending && record.conflicts.length > 0) throw notSetUp()
  const left = await unresolved(site, record)
  if (left.length > 0)
    throw new FlotillaError(
      'input',
      `The worktree still has conflicts in ${namesOf(left)}. Resolve them first.`,
    )
}

function notSetUp(): FlotillaError {
  return new FlotillaError('input', 'This fork has yet to be set up. Send it a prompt first.')
}

/** Where a file and a folder clash, git names the file after its side. */
function plainNames(site: Site, paths: string[]): string[] {
  return [...new Set(paths.map((path) => path.split(`~${site.label.replace('/', '_')}_`)[0] ?? path))]
}
