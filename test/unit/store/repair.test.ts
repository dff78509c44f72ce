import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { conversationOf } from '../../../main/fleet/conversation-of.ts'
import { backUp, damagedHolding } from '../../../main/store/backups.ts'
import { openDatabase } from '../../../main/store/database.ts'
import { databasePath } from '../../../main/store/faults.ts'
import { takeOwnership } from '../../../main/store/owner.ts'
import { isSound, repairDatabase } from '../../../main/store/repair.ts'
import { garble, overwritePages, PAGE, pagesOf } from '../../support/damage.ts'
import { eventsOf, messagesOf, settled, until } from '../../support/follow.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const NAMES = ['walrus', 'heron', 'badger']
/** A page's worth, so that one bad page is inside one session. */
const padded = (text: string): string => `${text} ${Array.from({ length: 600 }, (_, n) => n * 7).join(' ')}`

/** Three sessions of two tasks each, every task with a call. */
async function threeSessions() {
  const bench = scriptedFleet([], { 'a.txt': 'a' })
  bench.engine.reply = ({ messages }) =>
    messages.at(-1)?.role === 'tool'
      ? { text: padded(`Answer to ${messages.findLast(({ role }) => role === 'user')?.text.slice(0, 20)}`) }
      : calling('read', { path: 'a.txt' })
  const ids: string[] = []
  for (const name of NAMES) {
    const session = bench.start(padded(`First ${name}`))
    session.tasks.send(padded(`Second ${name}`))
    await settled(bench.fleet, session)
    bench.store.saveDraft(session.id, `Draft ${name}`)
    ids.push(session.id)
  }
  bench.store.projects.update(bench.project, { worktree_set_up: 'npm ci' })
  const contents = () => ({
    sessions: bench.store.sessions(),
    logs: ids.map((id) => bench.store.events(id)),
    drafts: ids.map((id) => bench.store.draft(id)),
    hits: bench.store.search('heron'),
    days: bench.store.days.since(''),
    project: bench.store.projects.read(bench.project),
  })
  const repairAfter = async (damage: () => void) => {
    let repair: ReturnType<typeof repairDatabase> | undefined
    await bench.restart(() => {
      damage()
      expect(isSound(bench.dataDir)).toBe(false)
      repair = repairDatabase(bench.dataDir)
      expect(isSound(bench.dataDir)).toBe(true)
    })
    return repair as ReturnType<typeof repairDatabase>
  }
  return { bench, dataDir: bench.dataDir, ids: ids as [string, string, string], contents, repairAfter }
}

const backupsHolding = (dataDir: string, word: string): string[] =>
  readdirSync(join(dataDir, 'backups')).filter((name) =>
    readFileSync(join(dataDir, 'backups', name)).includes(word),
  )

test.each([
  ['its first page', () => [1]],
  ['an index', (dataDir: string) => pagesOf(dataDir, 'events_by_session')],
  ['the search index', (dataDir: string) => pagesOf(dataDir, 'passage_index_data')],
  ['the table of messages', (dataDir: string) => pagesOf(dataDir, 'messages')],
])(
  'a database that has lost %s is repaired with nothing lost, and the damaged file is kept',
  async (_, pages) => {
    const { dataDir, contents, repairAfter } = await threeSessions()
    const before = contents()
    let damaged = Buffer.alloc(0)
    const repair = await repairAfter(() => {
      overwritePages(dataDir, pages(dataDir))
      damaged = readFileSync(databasePath(dataDir))
    })
    expect(repair).toMatchObject({ sessions: 3, partial: 0, eventsLost: false })
    expect(contents()).toEqual(before)
    expect(readFileSync(repair.setAside ?? '').equals(damaged)).toBe(true)
  },
)

test('a bad page in one log fails that session by name, and the others work on', async () => {
  const { bench, dataDir, ids } = await threeSessions()
  await bench.restart(() => overwritePages(dataDir, pagesOf(dataDir, 'events', 'Answer to First heron')))
  const [walrus, heron] = [bench.fleet.get(ids[0]), bench.fleet.get(ids[1])]
  heron.tasks.send('More')
  await expect.poll(() => heron.row.detail).toMatch(/^The database is damaged/)
  expect(heron.row.busy).toBe(false)
  expect(bench.store.health.problem?.fault).toBe('damaged')
  walrus.tasks.send('More')
  expect(await settled(bench.fleet, walrus)).toEqual({ outcome: 'completed' })
})

test('a repair keeps both sides of a hole in a log, says so, and never gives the model the broken conversation', async () => {
  const { bench, dataDir, ids, contents, repairAfter } = await threeSessions()
  const before = contents()
  const repair = await repairAfter(() =>
    overwritePages(dataDir, pagesOf(dataDir, 'events', 'Answer to First heron')),
  )
  expect(repair).toMatchObject({ sessions: 3, partial: 1, eventsLost: true })
  expect([0, 2].map((index) => contents().logs[index])).toEqual([before.logs[0], before.logs[2]])
  const heron = bench.fleet.get(ids[1])
  expect(bench.store.search('"First heron"')).toMatchObject([{ role: 'prompt' }])
  expect(bench.store.search('"Answer to Second heron"')).toHaveLength(1)
  expect(eventsOf(heron, 'engine-notice')).toMatchObject([{ text: expect.stringContaining('was lost') }])
  heron.tasks.send('More')
  expect(await settled(bench.fleet, heron)).toEqual({ outcome: 'completed' })
  expect(bench.engine.heard('More')[0]?.messages).toHaveLength(1)
})

test('a header that has lost its format is damage, and no new database', async () => {
  const { dataDir, contents, repairAfter } = await threeSessions()
  const before = contents()
  await repairAfter(() => {
    openDatabase(dataDir).exec('PRAGMA user_version = 0').close()
    expect(() => openDatabase(dataDir)).toThrow('The database is damaged')
  })
  expect(contents()).toEqual(before)
})

test('a session that was running at a crash, and whose log is garbled, does not stop the start', async () => {
  const { bench, dataDir, ids } = await threeSessions()
  bench.engine.reply = () => ({ hold: NEVER })
  const running = bench.fleet.get(ids[1])
  running.tasks.send('Garble me')
  await until(bench.fleet, () => running.log.state.openCall)
  bench.db.close()
  garble(dataDir, 'Garble me')
  await bench.crash()
  expect(bench.fleet.rows().map(({ mark, busy }) => [mark, busy])).toEqual([
    ['unseen', false],
    ['failed', false],
    ['unseen', false],
  ])
  expect(bench.store.health.problem?.fault).toBe('damaged')
})

test('a garbled state is folded again from the log, with no repair', async () => {
  const { bench, dataDir, contents } = await threeSessions()
  const before = contents()
  await bench.restart(() => garble(dataDir, '"titleBy"'))
  expect(contents()).toEqual(before)
  expect(bench.store.health.problem).toBeNull()
})

test('a session whose state and log are both garbled is a row that says so, beside the others', async () => {
  const { bench, dataDir } = await threeSessions()
  await bench.restart(() => garble(dataDir, '"title":"First heron'))
  expect(bench.fleet.rows().map(({ title }) => title.slice(0, 12))).toEqual([
    'First walrus',
    'Unreadable s',
    'First badger',
  ])
  expect(bench.store.health.problem?.fault).toBe('damaged')
  expect(bench.store.search('Answer badger')).toHaveLength(2)
})

test.each([
  ['is no database at all', (path: string) => writeFileSync(path, 'No database. '.repeat(999))],
  ['is empty', (path: string) => truncateSync(path)],
  ['is gone', (path: string) => rmSync(path)],
])('when the file %s, a repair restores the backup', async (_, damage) => {
  const { bench, dataDir, contents, repairAfter } = await threeSessions()
  const before = contents()
  backUp(bench.db, dataDir)
  const repair = await repairAfter(() => {
    damage(databasePath(dataDir))
    expect(() => openDatabase(dataDir)).toThrow('The database is damaged')
  })
  expect(repair).toMatchObject({ usedBackup: true })
  expect(contents()).toEqual(before)
})

test('the backup fills a hole, and takes away nothing that came after it', async () => {
  const { bench, dataDir, ids, contents, repairAfter } = await threeSessions()
  backUp(bench.db, dataDir)
  bench.fleet.get(ids[1]).tasks.send('After the backup')
  await settled(bench.fleet, bench.fleet.get(ids[1]))
  const before = contents()
  const repair = await repairAfter(() =>
    overwritePages(dataDir, pagesOf(dataDir, 'events', 'Answer to First heron')),
  )
  expect(repair).toMatchObject({ usedBackup: true, partial: 0 })
  expect(contents()).toEqual(before)
})

test('with nothing to read and no backup, a repair starts empty and keeps the file', async () => {
  const { bench, dataDir, repairAfter } = await threeSessions()
  const repair = await repairAfter(() => writeFileSync(databasePath(dataDir), 'No database. '.repeat(999)))
  expect([repair.sessions, bench.fleet.rows()]).toEqual([0, []])
  expect(readFileSync(repair.setAside ?? '', 'utf8')).toMatch(/^No database/)
})

test('whichever pages are lost, a repair gives whole conversations, and starts no prompt a second time', async () => {
  const { bench, dataDir, repairAfter } = await threeSessions()
  let whole = Buffer.alloc(0)
  await bench.restart(() => {
    whole = readFileSync(databasePath(dataDir))
  })
  const page = fc.integer({ min: 1, max: whole.length / PAGE })
  const losses = fc.record({
    pages: fc.array(page, { minLength: 4, maxLength: 12 }),
    cut: fc.option(page, { freq: 2 }),
  })
  const property = fc.asyncProperty(losses, async ({ pages, cut }) => {
    await repairAfter(() => {
      writeFileSync(databasePath(dataDir), whole)
      overwritePages(dataDir, pages)
      if (cut) truncateSync(databasePath(dataDir), cut * PAGE - 100)
    })
    expect(bench.db.pragma('foreign_key_check')).toEqual([])
    for (const session of bench.fleet.sessions()) {
      const given = messagesOf(session, 'user').map(({ text }) => text)
      expect(session.log.state.queue.filter(({ text }) => given.includes(text))).toEqual([])
      expect(session.row.busy).toBe(false)
      expect(conversationOf(session).messages[0]?.role ?? 'user').toBe('user')
    }
  })
  await fc.assert(property, { seed: 29, numRuns: 12, endOnFailure: true })
})

test('a repair waits for the owner, and leaves a newer database alone', async () => {
  const { bench, dataDir } = await threeSessions()
  const release = takeOwnership(dataDir, 'app')
  expect(() => repairDatabase(dataDir)).toThrow('in use by the Flotilla app')
  release()
  await bench.restart(() => {
    const whole = readFileSync(databasePath(dataDir))
    openDatabase(dataDir).exec('PRAGMA user_version = 999').close()
    const newer = readFileSync(databasePath(dataDir))
    expect(() => repairDatabase(dataDir)).toThrow('newer Flotilla')
    expect(readFileSync(databasePath(dataDir)).equals(newer)).toBe(true)
    expect(readdirSync(join(dataDir, 'backups'))).toEqual([])
    writeFileSync(databasePath(dataDir), whole)
  })
})

test('deleting a session takes its words out of the backup, which still restores the others', async () => {
  const { bench, dataDir, ids, repairAfter } = await threeSessions()
  bench.store.remember('new-session-draft', 'Next for heron')
  backUp(bench.db, dataDir)
  expect(backupsHolding(dataDir, 'heron')).toHaveLength(1)
  await bench.fleet.delete(ids[1], { atOnce: true })
  expect(backupsHolding(dataDir, 'heron')).toEqual([])
  await repairAfter(() => rmSync(databasePath(dataDir)))
  expect(bench.fleet.rows().map(({ id }) => id)).toEqual([ids[0], ids[2]])
  expect(bench.store.search('Answer badger')).toHaveLength(2)
})

test.each([
  ['cannot be opened', () => [1]],
  ['could be rewritten', (dataDir: string) => pagesOf(dataDir, 'messages_by_link')],
])('no erasure touches a file that was set aside and %s, and what it holds is known', async (_, pages) => {
  const { bench, dataDir, ids } = await threeSessions()
  const scratch = bench.fleet.start({
    project: bench.project,
    mode: 'auto',
    scratch: true,
    text: 'Go',
  }).session
  await settled(bench.fleet, scratch)
  await bench.fleet.delete(ids[0])
  const atKill = bench.db.serialize()
  let damaged = Buffer.alloc(0)
  let aside = ''
  await bench.restart(() => {
    writeFileSync(databasePath(dataDir), atKill)
    overwritePages(dataDir, pages(dataDir))
    damaged = readFileSync(databasePath(dataDir))
    aside = repairDatabase(dataDir).setAside ?? ''
  })
  expect(bench.store.sessions().map(({ id }) => id)).toEqual([ids[1], ids[2]])
  const later = bench.start('Later')
  await settled(bench.fleet, later)
  expect([later.id, ids[1]].map((id) => damagedHolding(dataDir, [id]))).toEqual([[], [aside]])
  await bench.fleet.delete(ids[1], { atOnce: true })
  expect(readFileSync(aside).equals(damaged)).toBe(true)
})
