import { existsSync, globSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { describe, expect, onTestFinished, test } from 'vitest'
import { migrate, withoutLog } from '../../../main/store/database.ts'
import { databasePath } from '../../../main/store/faults.ts'
import { MIGRATIONS } from '../../../main/store/migrations/index.ts'
import { repairDatabase } from '../../../main/store/repair.ts'
import { copyFixture, DATA_DIR, fixtureOf, nodeIn } from '../../fixtures/place.ts'
import { jsonLines } from '../../support/cli.ts'
import { makeFolders } from '../../support/folders.ts'
import { BUILT_CLI } from '../../support/mounts.ts'
import { fileIn } from '../../support/repository.ts'
import { call, SCRIPTED_MODEL, startScriptedEndpoint } from '../../support/scripted-endpoint.ts'

const CHECKOUT = join(import.meta.dirname, '..', '..', '..')
const OBSERVE = join(CHECKOUT, 'test', 'fixtures', 'observe.ts')

const schemaOf = (db: Sqlite.Database): unknown[] =>
  db.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all()

describe.each(MIGRATIONS.map((_, index) => index + 1))('the data folder of format %i', (format) => {
  const fixture = fixtureOf(format)
  const expected = (): { sessions: { id: string; title: string; outcome: { outcome: string } | null }[] } =>
    JSON.parse(readFileSync(join(fixture, 'expected.json'), 'utf8'))
  const stored = () => new Sqlite(withoutLog(readFileSync(databasePath(join(fixture, 'data')))))

  function copy(): string {
    const { root, remove } = makeFolders()
    onTestFinished(remove)
    copyFixture(fixture, root, 'out')
    return root
  }

  async function observe(root: string): Promise<unknown> {
    const { stdout, stderr } = await nodeIn(root, [OBSERVE])
    expect(stderr).toBe('')
    return JSON.parse(String(stdout))
  }

  test('is there, and its migrations have not changed since it was made', () => {
    expect(existsSync(fixture), 'make it with: node test/fixtures/make.ts').toBe(true)
    const fresh = new Sqlite(':memory:')
    migrate(fresh, MIGRATIONS.slice(0, format))
    expect(stored().pragma('user_version', { simple: true })).toBe(format)
    expect(schemaOf(fresh), 'a released migration never changes: add another').toEqual(schemaOf(stored()))
  })

  test('has rows in every table, is small, and names no folder of this machine', () => {
    const db = stored()
    const tables = db.prepare<[], string>(
      "SELECT name FROM pragma_table_list WHERE type = 'table' AND schema = 'main'",
    )
    expect(
      tables
        .pluck()
        .all()
        .filter((name) => !db.prepare(`SELECT 1 FROM ${name}`).get()),
    ).toEqual([])
    const files = globSync(['**/*', '**/.*/*'], { cwd: fixture })
      .map((name) => join(fixture, name))
      .filter((path) => statSync(path).isFile())
    const all = Buffer.concat(files.map((path) => readFileSync(path)))
    expect(all.length).toBeLessThan(1_000_000)
    expect([CHECKOUT, `${homedir()}/`, 'flotilla-fixture-'].filter((path) => all.includes(path))).toEqual([])
  })

  test('has sessions of every outcome', () => {
    const outcomes = new Set(expected().sessions.flatMap(({ outcome }) => outcome?.outcome ?? []))
    expect(outcomes).toEqual(new Set(['completed', 'stopped', 'failed', 'cancelled']))
  })

  test('opens with all that it held, also after a repair', async () => {
    const [plain, repaired] = [copy(), copy()]
    repairDatabase(join(repaired, 'data'))
    for (const seen of await Promise.all([plain, repaired].map(observe)))
      expect(seen).toMatchObject(expected())
  })

  test('is listed by the command line, and a session goes on where it was', async () => {
    const root = copy()
    const flotilla = (...args: string[]) => nodeIn(root, [BUILT_CLI, '--data-dir', DATA_DIR, ...args])
    const { sessions } = expected()
    const listed = JSON.parse(String((await flotilla('sessions', '--json')).stdout))
    expect(listed).toMatchObject(sessions.map(({ id, title }) => ({ id, title })))

    const endpoint = await startScriptedEndpoint()
    onTestFinished(endpoint.stop)
    // With no new read, the write is taken only if the store still knows what the session has seen.
    const talk = endpoint.script('', call('write', { path: 'menu.txt', content: 'soup: leek\n' }), {
      text: 'Done.',
    })
    const id = sessions.find(({ title }) => title === 'Change the soup')?.id ?? ''
    const model = ['--endpoint', endpoint.url, '--model', SCRIPTED_MODEL]
    const ran = await flotilla('run', '--json', '--session', id, ...model, 'Drop the main course')
    expect(jsonLines(ran.stdout).at(-1)).toMatchObject({
      outcome: 'completed',
      check: { met: true },
      text: 'Done.',
    })
    expect(talk.requests[0]?.messages).toContainEqual({
      role: 'assistant',
      content: 'The soup is leek: лук-порей.',
    })
    expect(fileIn(root, 'shop/menu.txt')).toBe('soup: leek\n')
  })
})
