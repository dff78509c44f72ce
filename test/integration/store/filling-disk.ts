/** Runs the real core on a small disk that fills and is freed, and prints what it sees at each stage as JSON. */
import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { openCore } from '../../../main/core.ts'
import { builtWorker } from '../../../main/engine/local/fork-worker.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { messageOf } from '../../../shared/errors.ts'
import { applyToSession } from '../../../shared/session-fold.ts'
import { EMPTY_SESSION, isRunning } from '../../../shared/session-state.ts'
import { writeConfig } from '../../support/folders.ts'
import { settled, until } from '../../support/follow.ts'
import { fillDisk } from '../../support/mounts.ts'
import { call, gate, SCRIPTED_MODEL, startScriptedEndpoint } from '../../support/scripted-endpoint.ts'

const [dataDir = '', project = ''] = process.argv.slice(2)
const endpoint = await startScriptedEndpoint()
writeConfig(dataDir, { endpoint: endpoint.url, model: SCRIPTED_MODEL })
const open = () => openCore({ dataDir, owner: 'run', spawnWorker: builtWorker(), log: () => undefined })
let core = open()
const { fleet, store, settings } = core
const start = (text: string, mode: 'ask' | 'unrestricted' = 'unrestricted'): Session =>
  fleet.start({ project, mode, text }).session
const attempt = async (work: () => unknown): Promise<string> => {
  try {
    await work()
    return 'done'
  } catch (error) {
    return messageOf(error)
  }
}
const filesIn = (folder: string): number[] =>
  readdirSync(join(dataDir, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => statSync(join(parentPath, name)).size)
const document = randomBytes(900_000)
const attach = (holder: string) =>
  fleet.images.put(holder, document, { kind: 'document', name: 'big.txt', source: 'drop' } as never)

// With some room left the database can still be written, and a large file is cut short.
let free = fillDisk(dataDir, 800_000)
const attached = await attempt(() => attach('composer'))
free()
free = fillDisk(dataDir, 2_000_000)
endpoint.script('Edit', call('shell', { command: 'echo Short. > large.txt' }), { text: 'Edited.' })
const editing = start('Edit')
const nearlyFull = {
  attached,
  images: filesIn('images'),
  outcome: await settled(fleet, editing),
  gaps: (await editing.changes.list()).gaps,
  largestInHistory: Math.max(0, ...filesIn('history')),
}
free()

const held = gate()
const talk = endpoint.script('Talk', { text: 'Half of an answer', gate: held }, { text: 'Queued answer.' })
endpoint.script('Ask', call('shell', { command: 'true' }))
endpoint.script('Lead', call('delegate', { task: 'Help' }), { text: 'Waiting.' })
const childHeld = gate()
endpoint.script('Help', { text: 'Helping', gate: childHeld })
const [talking, asking, leading] = [start('Talk'), start('Ask', 'ask'), start('Lead')]
talking.tasks.send('Queued')
await Promise.all([
  held.reached,
  childHeld.reached,
  until(fleet, () => asking.log.state.ask && leading.progress?.phase === 'children'),
])
const config = readFileSync(settings.path, 'utf8')
// The write-ahead log has room of its own, which small writes use up.
const fillAll = (): (() => void) => {
  const release = fillDisk(dataDir)
  for (let count = 0; core.store.health.refusal === null; count++) core.store.remember('count', `${count}`)
  return release
}
free = fillAll()
held.release()
childHeld.release()
asking.asks.answer(asking.log.state.ask?.id ?? '', { kind: 'allow' })
await until(fleet, () => fleet.rows().every(({ busy }) => !busy))
store.saveDraft(talking.id, 'Typed while full')
store.health.retry()
const stuck = (events: ReturnType<typeof store.events>): boolean =>
  isRunning(events.reduce(applyToSession, EMPTY_SESSION))
const full = {
  fault: store.health.problem?.fault,
  rows: fleet.rows().map(({ title, mark, detail }) => ({ title, mark, detail })),
  shownRunning: fleet.sessions().filter(({ log }) => stuck(log.events())).length,
  queue: talking.log.state.queue.map(({ text }) => text),
  draft: store.draft(talking.id),
  sent: await attempt(() => talking.tasks.send('Refused')),
  started: await attempt(() => start('Refused')),
  sessions: fleet.rows().length,
  configured: await attempt(() => settings.update({ theme: 'dark' })),
  configKept: readFileSync(settings.path, 'utf8') === config,
}

free()
store.health.retry()
const freed = {
  fault: store.health.problem?.fault ?? null,
  outcome: await settled(fleet, talking),
  heard: talk.requests
    .at(-1)
    ?.messages.filter(({ role }) => role === 'assistant')
    .map(({ content }) => content),
  storedRunning: fleet.sessions().filter(({ id }) => stuck(store.events(id))).length,
  attached: await attempt(() => attach('composer')),
  images: filesIn('images'),
  configured: await attempt(() => settings.update({ theme: 'dark' })),
}
const rows = fleet.rows()
await core.close()
core = open()
const restarted = {
  sameRows: JSON.stringify(core.fleet.rows()) === JSON.stringify(rows),
  draft: core.store.draft(talking.id),
}

const stored = (id: string): boolean => core.store.has(id)
await core.fleet.images.put(asking.id, randomBytes(3_000_000), { kind: 'document', name: 'a.txt' } as never)
free = fillAll()
await core.fleet.delete(talking.id)
const hidden = core.fleet.find(talking.id) === undefined
core.fleet.restore(talking.id)
await attempt(() => core.fleet.delete(editing.id, { atOnce: true }))
const waited = stored(editing.id)
const withAttachment = await attempt(() => core.fleet.delete(asking.id, { atOnce: true }))
core.store.health.retry()
const deleting = {
  hidden,
  waited,
  withAttachment,
  fault: core.store.health.problem?.fault ?? null,
  stored: [talking, editing, asking].map(({ id }) => stored(id)),
}
free()

await core.store.scrubber.finish()
const states = join(dataDir, 'states')
mkdirSync(states, { recursive: true })
writeFileSync(join(states, 'saved'), Buffer.alloc(3_000_000))
fillDisk(dataDir)
core.store.remember('large', 'x'.repeat(500_000))
const cache = { fault: core.store.health.problem?.fault ?? null, kept: existsSync(states) }
await core.close()
await endpoint.stop()
process.stdout.write(JSON.stringify({ nearlyFull, full, freed, restarted, deleting, cache }))
