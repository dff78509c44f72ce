/** Takes a worktree off the disk. */
import { existsSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { join } from 'node:path'
import { git } from '../git.ts'
import { removeAll } from './disk.ts'
import { ownCommit, setRef } from './objects.ts'
import { inProject } from './repository.ts'
import type { Site, WorktreeRecord } from './site.ts'
import { holdingsOf } from './work.ts'

/** Loses no work: what is unmerged is left on the branch. Returns whether the branch is kept. */
export async function retire(site: Site, record: WorktreeRecord): Promise<boolean> {
  const at = inProject(record.repository)
  const { work, files, tip, unmerged, atRisk, landed } = await holdingsOf(site, record)
  if (atRisk && !record.whole && !existsSync(site.home)) return true
  if (atRisk && work !== null && files.length > 0) {
    const commit = await ownCommit(at, work, [tip], 'Unfinished work of a Flotilla session')
    await setRef(at, `refs/heads/${record.branch}`, commit)
  }
  const keeps = unmerged || (record.committed !== null && !landed)
  await removeFolder(site, record)
  const kept = keeps || !(await removeBranch(record))
  // The record of work that the user has not seen committed keeps it on the list.
  if (!atRisk) await forget(site, record)
  return kept
}

/** Loses all but what the user has committed. Returns whether the branch is kept. */
export async function discard(site: Site, record: WorktreeRecord | null): Promise<boolean> {
  if (record === null || !existsSync(record.repository.gitDir) || !existsSync(record.repository.top)) {
    await removeAll(site.home)
    await site.forget()
    return false
  }
  await removeFolder(site, record)
  const kept = record.committed !== null || !(await removeBranch(record))
  await forget(site, record)
  return kept
}

async function removeFolder(site: Site, record: WorktreeRecord): Promise<void> {
  // A folder that is half removed would look like work that deletes files.
  await site.withScratch(async (scratch) => {
    if (existsSync(site.home)) await rename(site.home, join(scratch, 'removed'))
    await site.save({ ...record, whole: false })
    await removeAll(site.admin(record.repository))
  })
}

/** Git refuses where the user has it checked out. */
async function removeBranch({ repository, branch }: WorktreeRecord): Promise<boolean> {
  const at = inProject(repository)
  await git(['branch', '--delete', '--force', branch], { ...at, ok: [0, 1] })
  return (await git(['for-each-ref', `refs/heads/${branch}`], at)) === ''
}

async function forget(site: Site, { repository }: WorktreeRecord): Promise<void> {
  for (const name of ['trees', 'session', 'project'])
    await setRef(inProject(repository), `refs/${site.label}/${name}`, null)
  await site.forget()
}
