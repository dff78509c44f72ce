import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { makeFolders } from '../../support/folders.ts'
import { MB, runWithMounts, smallDisk } from '../../support/mounts.ts'

const FULL = expect.stringMatching(/^The disk is full, so nothing can be saved in /)

let seen: Record<'nearlyFull' | 'full' | 'freed' | 'restarted' | 'deleting' | 'cache', unknown>

beforeAll(async () => {
  const { dataDir, project, remove } = makeFolders({ 'large.txt': 'A line of text.\n'.repeat(200_000) })
  const command = [process.execPath, join(import.meta.dirname, 'filling-disk.ts'), dataDir, project]
  const { stdout, stderr } = await runWithMounts(smallDisk(dataDir, 24 * MB), command, { timeout: 60_000 })
  remove()
  expect(stderr).toBe('')
  seen = JSON.parse(String(stdout))
})

test('a disk with little room keeps no half of an attachment or of a copy, and the task says what undo lacks', () => {
  expect(seen.nearlyFull).toEqual({
    attached: 'big.txt cannot be stored: the disk is full.',
    images: [],
    outcome: { outcome: 'completed' },
    gaps: ['A change may not be recorded: the disk is full.'],
    largestInHistory: expect.toSatisfy((bytes: number) => bytes < 1000),
  })
})

test('a full disk ends every task by name, keeps queue, draft and settings, and refuses what is new', () => {
  expect(seen.full).toEqual({
    fault: 'full',
    rows: [
      { title: 'Edit', mark: 'unseen', detail: null },
      ...['Talk', 'Ask', 'Lead', 'Help'].map((title) => ({ title, mark: 'failed', detail: FULL })),
    ],
    shownRunning: 0,
    queue: ['Queued'],
    draft: 'Typed while full',
    sent: FULL,
    started: FULL,
    sessions: 5,
    configured: expect.stringMatching(/config.yaml cannot be saved: the disk is full\.$/),
    configKept: true,
  })
})

test('once space is freed, what was refused is stored and the queue goes on, after the reply that was cut off', () => {
  expect(seen.freed).toEqual({
    fault: null,
    outcome: { outcome: 'completed' },
    heard: ['Half of an answer'],
    storedRunning: 0,
    attached: 'done',
    images: [900_000],
    configured: 'done',
  })
  expect(seen.restarted).toEqual({ sameRows: true, draft: 'Typed while full' })
})

test('a full disk takes Delete and Undo, and the room that an attachment leaves lets every erasure finish', () => {
  expect(seen.deleting).toEqual({
    hidden: true,
    waited: true,
    withAttachment: 'done',
    fault: null,
    stored: [true, false, false],
  })
})

test('saved model state makes way for the database', () => {
  expect(seen.cache).toEqual({ fault: null, kept: false })
})
