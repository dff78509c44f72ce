import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { deflateSync, gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { sortOfError, traceOfError, withoutConversation } from '../../../main/base/log-text.ts'
import { sweepStateFiles } from '../../../main/engine/local/state/files.ts'
import { openDatabase, openDatabaseToRead } from '../../../main/store/database.ts'
import { takeOwnership } from '../../../main/store/owner.ts'
import { Store } from '../../../main/store/store.ts'
import { FlotillaError } from '../../../shared/errors.ts'
import { remoteHost } from '../../../shared/remote.ts'
import { EMPTY_SESSION } from '../../../shared/session-state.ts'
import { findWords, wordMarker } from '../../support/find-words.ts'
import { makeFolders } from '../../support/folders.ts'
import { settled } from '../../support/follow.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

function folder(): string {
  const { dataDir, remove } = makeFolders()
  onTestFinished(remove)
  return dataDir
}

/** A character of the session's own, which is in each trigram of its text. */
const signOf = (session: number): string => String.fromCodePoint(0x20000 + session * 64)

function openStore(dataDir = folder()) {
  const db = openDatabase(dataDir)
  db.pragma('synchronous = OFF')
  const store = new Store(db)
  const close = (): void => {
    db.close()
    store.scrubber.close()
  }
  onTestFinished(close)
  let count = 0
  function say(session: number, length: number): void {
    const id = `m${count++}`
    const words = Array.from({ length }, (_, at) => ((at * 7919 + count) % 1296).toString(36))
    const message = {
      id,
      role: 'user',
      source: 'prompt',
      text: words.join(signOf(session)) + signOf(session).repeat(3),
    } as const
    const frame = { id, system: '', tools: [], createdAt: 0 }
    store.append(
      `s${session}`,
      [
        { type: 'frame-started', at: 0, frame },
        { type: 'message', at: 0, message, frameId: id, parentId: null },
      ],
      { ...EMPTY_SESSION, title: message.text },
    )
  }
  function onDisk(sessions: number[]): number[] {
    const files = readdirSync(dataDir).filter((name) => /\.db(-wal)?$/.test(name))
    const bytes = Buffer.concat(files.map((name) => readFileSync(join(dataDir, name))))
    return sessions.filter((session) => bytes.includes(signOf(session)))
  }
  return { dataDir, db, store, say, onDisk, close }
}

test('however sessions were interleaved, an erased one leaves no text and no trigram, and the rest stay whole', async () => {
  const { db, store, say, onDisk } = openStore()
  const sessions = Array.from({ length: 100 }, (_, session) => session)
  const draws = fc.sample(fc.noBias(fc.tuple(fc.nat(4), fc.nat(12))), { seed: 3, numRuns: 1000 })
  for (const [at, [near, size]] of draws.entries()) say((Math.floor(at / 10) + near) % 100, size ** 2)
  expect(onDisk(sessions)).toEqual(sessions)
  const order = sessions.map((session) => (session * 37) % 100)
  const doomed = order.slice(0, 80)
  for (let at = 0; at < doomed.length; at += 4) {
    const batch = doomed.slice(at, at + 4)
    for (const session of batch) store.erase([`s${session}`])
    const finished = store.scrubber.finish()
    // Others write while it works.
    for (const other of order.slice(-3)) await setImmediate().then(() => say(other, 20))
    await finished
    expect(onDisk(batch)).toEqual([])
  }
  expect(new Set(onDisk(sessions))).toEqual(new Set(order.slice(80)))
  expect(db.pragma('integrity_check', { simple: true })).toBe('ok')
  for (const session of order.slice(80)) expect(store.search(signOf(session).repeat(3))).not.toEqual([])
}, 30_000)

test('an index of one page keeps no trigram either', async () => {
  const { store, say, onDisk } = openStore()
  say(0, 2)
  for (let session = 1; session < 6; session++) {
    say(session, 2)
    store.erase([`s${session}`])
    await store.scrubber.finish()
    expect(onDisk([0, session])).toEqual([0])
  }
})

test('a reader does not hold the owner up, and what it kept from being scrubbed is scrubbed later', async () => {
  const first = openStore()
  first.say(1, 5)
  const reader = openDatabaseToRead(first.dataDir)
  reader?.exec('BEGIN; SELECT count(*) FROM events')
  first.store.erase(['s1'])
  await first.store.scrubber.finish()
  first.close()
  reader?.close()
  const next = openStore(first.dataDir)
  expect(next.onDisk([1])).toEqual([1])
  next.store.scrubber.resume()
  await next.store.scrubber.finish()
  expect([next.onDisk([1]), next.store.recall('scrub-due')]).toEqual([[], null])
})

test('a late event does not store an erased session again', async () => {
  const bench = scriptedFleet([{ text: 'Done.' }])
  const session = bench.start('Secret')
  await settled(bench.fleet, session)
  await bench.fleet.delete(session.id, { atOnce: true })
  session.markSeen()
  expect(bench.store.sessions()).toEqual([])
})

test("a kill between a session's files and its rows leaves no attachment behind", async () => {
  const bench = scriptedFleet([{ text: 'Done.' }])
  const session = bench.start('Go')
  await settled(bench.fleet, session)
  const description = { kind: 'document', name: 'a.txt', source: 'pick' } as never
  const { hash } = await bench.fleet.images.put(session.id, Buffer.from('Secret'), description)
  writeFileSync(join(bench.dataDir, 'images', `${hash}.1234`), 'Secret')
  const erase = bench.store.erase.bind(bench.store)
  vi.spyOn(bench.store, 'erase').mockImplementationOnce((ids) => {
    erase(ids)
    throw new Error('Killed')
  })
  await expect(bench.fleet.delete(session.id, { atOnce: true })).rejects.toThrow('Killed')
  await bench.store.scrubber.finish()
  expect(findWords(bench.dataDir, [wordMarker('secret', 'Secret')])).toEqual([])
})

test('a start removes the saved states of sessions that are gone, and half-written ones', () => {
  const root = folder()
  const kept = ['.opening.a.1.state', 'flash.json', 'here.head.a.1.state']
  mkdirSync(join(root, 'model'))
  for (const name of [...kept, 'gone.head.a.1.state', 'gone.opening.a.1.state', 'here.head.a.part'])
    writeFileSync(join(root, 'model', name), '')
  sweepStateFiles(root, (key) => key === 'here')
  expect(readdirSync(join(root, 'model')).sort()).toEqual(kept)
})

test('the log gets where an error came from, and nothing that it quotes', () => {
  const error = new FlotillaError('endpoint', 'Refused: secret\n    at secret (secret.js:1:1)')
  expect(sortOfError(error)).toBe('FlotillaError endpoint')
  expect(traceOfError(error)).toMatch(/^FlotillaError endpoint\n +at .*erase\.test\.ts/)
  expect(traceOfError(error)).not.toContain('secret')
  const failure = 'ggml_vulkan: Device memory allocation failed'
  expect(withoutConversation(`error parsing grammar: at secret\n\nroot ::= "secret"\n${failure}\n`)).toBe(
    failure,
  )
})

test('a data folder that others could read is closed to them, unless it is meant for everybody', () => {
  const modes = [0o755, 0o1777].map((mode) => {
    const dataDir = folder()
    chmodSync(dataDir, mode)
    takeOwnership(dataDir, 'run')()
    return statSync(dataDir).mode & 0o7777
  })
  expect(modes).toEqual([0o700, 0o1777])
})

test('the scanner sees through each way of storing a word', () => {
  const root = folder()
  const inside = (bytes: Buffer) => Buffer.concat([Buffer.from('before'), bytes, Buffer.from('after')])
  const text = 'a secret, a secret, a secret'
  writeFileSync(join(root, 'deflated'), inside(deflateSync(text)))
  writeFileSync(join(root, 'gzipped'), inside(gzipSync(text)))
  writeFileSync(join(root, 'wide'), text, 'utf16le')
  mkdirSync(join(root, 'secret'))
  const found = findWords(root, [wordMarker('', 'secret')]).map(({ file, form }) => `${file}: ${form}`)
  expect(found.sort()).toEqual([
    'deflated: packed text',
    'gzipped: packed text',
    'secret: name text',
    'wide: utf16',
  ])
})

test('only an endpoint beyond loopback is remote, and a row says which it has', async () => {
  const here = [
    'localhost:1',
    'LOCALHOST',
    'a.localhost',
    '127.0.0.1',
    '127.1',
    '[::1]:2',
    '0.0.0.0',
    '[::ffff:127.0.0.1]',
  ]
  const away = ['gpu.invalid', 'localhost.invalid', '127.0.0.1.invalid', '192.0.2.1', '[2001:db8::1]']
  expect([...here, ...away].flatMap((host) => remoteHost(`http://${host}/v1`) ?? [])).toEqual(away)
  const { fleet, start } = scriptedFleet([{ text: 'Done.' }])
  const session = start('Go')
  await settled(fleet, session)
  const sent: unknown[] = []
  fleet.subscribe((push) => push.type === 'row' && sent.push(push.row.endpoint))
  for (const model of [
    { endpoint: 'http://gpu.invalid', model: null },
    { endpoint: null, model: '/m' },
    null,
  ])
    session.log.record({ type: 'model-changed', model })
  expect(sent).toEqual(['http://gpu.invalid', null, undefined])
})
