import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import {
  checkEffects,
  checkHistory,
  checkImages,
  checkWhole,
  temporaries,
  versionsIn,
} from '../../soak/check-files.ts'
import { checkLog, checkMarks } from '../../soak/check-log.ts'
import { processesOf } from '../../soak/leftovers.ts'
import { EDITED, FIRST_FILES, RUNS, WRITTEN, writtenBy } from '../../soak/project.ts'
import { readStored } from '../../soak/stored.ts'
import { Witness } from '../../soak/witness.ts'
import { makeFolders } from '../../support/folders.ts'
import { settled } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

/** A sound task on a real fleet, and a witness that has heard of it. */
async function finishedTask() {
  const bench = scriptedFleet(
    [
      { text: 't2', ...calling('write', { path: WRITTEN, content: writtenBy('t2') }) },
      { text: 't3', ...calling('shell', { command: `echo t3 >> ${RUNS}` }) },
      { text: 't4' },
    ],
    FIRST_FILES,
  )
  bench.engine.window = 1_000_000
  const session = bench.start('t1 errand:')
  await settled(bench.fleet, session)
  const { images } = bench.fleet
  const shape = {
    kind: 'image',
    name: 't5.png',
    source: 'drop',
    mime: 'image/png',
    width: 1,
    height: 1,
  } as const
  images.mark(session.id, await images.put(session.id, Buffer.from('pixels'), shape), 'pending')
  const witness = new Witness()
  witness.prompts.set('t1 errand:', [])
  witness.replies.set('t4', undefined)
  witness.images.add('t5.png')
  witness.marks.set(session.id, 'unseen')
  const versions = new Set(versionsIn(bench))
  function faults(): string[] {
    const stored = readStored(bench.dataDir)
    return [
      ...checkLog(stored, witness, Number.POSITIVE_INFINITY),
      ...checkMarks(witness.marks, new Map([[session.id, session.row]])),
      ...checkWhole(bench),
      ...checkEffects(bench, stored),
      ...checkImages(bench, stored, witness),
      ...checkHistory(stored, versions),
      ...temporaries(bench),
    ]
  }
  const folder = join(bench.dataDir, 'images')
  const image = join(folder, readdirSync(folder)[0] ?? '')
  const drop = (where: string): unknown =>
    bench.db.exec(`PRAGMA foreign_keys = OFF; DELETE FROM events WHERE ${where}`)
  return { ...bench, session, image, faults, drop, file: (name: string) => join(bench.project, name) }
}

type Task = Awaited<ReturnType<typeof finishedTask>>

test.for<[string, (task: Task) => unknown, string]>([
  ['a lost prompt', ({ drop }) => drop("data ->> '$.message.source' = 'prompt'"), '"t1 errand:" is lost'],
  ['a lost reply', ({ drop }) => drop("data ->> '$.message.text' = 't4'"), '"t4" is there 0 times'],
  ['a call with no result', ({ drop }) => drop("data ->> '$.message.name' = 'shell'"), 't3 has 0 results'],
  ['a fold that differs', ({ drop }) => drop("type = 'titled'"), 'not the fold of its log'],
  ['a broken reference', ({ drop }) => drop("type = 'frame-started'"), 'The database is damaged'],
  ['an unrecorded change', ({ drop }) => drop("type = 'files-changed'"), 'The file history lacks'],
  ['a lost mark', ({ session }) => session.markSeen(), 'was marked unseen, and is now idle'],
  ['a half-written file', ({ file }) => truncateSync(file(WRITTEN), 4096), 'written.txt is half written'],
  ['a half-edited file', ({ file }) => truncateSync(file(EDITED), 4096), 'edited.txt is half written'],
  ['a lost write', ({ file }) => writeFileSync(file(WRITTEN), writtenBy('t0')), 'write call t2 is lost'],
  ['a command that ran twice', ({ file }) => appendFileSync(file(RUNS), 't3\n'), 't3 ran 2 times'],
  ['a temporary file', ({ file }) => writeFileSync(file('written.txt.123'), ''), 'written.txt.123'],
  ['a damaged image', ({ image }) => truncateSync(image, 2), 'does not match its hash'],
  ['a lost image', ({ image }) => rmSync(image), 'image t5.png are lost'],
])("the soak's oracle catches %s", async ([, plant, fault]) => {
  const task = await finishedTask()
  expect(task.faults()).toEqual([])
  plant(task)
  expect(task.faults()).toContainEqual(expect.stringContaining(fault))
})

test("the soak's oracle finds a process that has left the app's group", async () => {
  const { root, dataDir, remove } = makeFolders()
  onTestFinished(remove)
  const child = spawn('sleep', ['30'], {
    detached: true,
    env: { ...process.env, FLOTILLA_DATA_DIR: dataDir },
  })
  onTestFinished(() => void child.kill())
  await once(child, 'spawn')
  expect(await processesOf(-1, root)).toEqual([child.pid])
})
