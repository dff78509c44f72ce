import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { Engine } from '../../../main/engine/engine.ts'
import { Fleet } from '../../../main/fleet/fleet.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { openDatabase } from '../../../main/store/database.ts'
import { Store } from '../../../main/store/store.ts'
import { DEFAULT_SETTINGS, type Mode } from '../../../shared/settings.ts'
import { makeFolders } from '../../support/folders.ts'
import { eventsOf, messagesOf } from '../../support/follow.ts'
import { redCircle } from '../../support/pictures.ts'

const STAND_IN = join(import.meta.dirname, '../../support/stand-in-vision-server.ts')
const CIRCLE = redCircle(48)

interface Logged {
  pid?: number
  args?: string[]
  key?: string
  image?: object
  question?: string
}

/** A real fleet with real OCR, whose project has `dot.png` and whose PATH has a stand-in vision server. */
export function visionBench(engine: Engine, behaviour = 'answers') {
  const folders = makeFolders({ 'notes.txt': 'words' })
  const { root, project, dataDir } = folders
  const [bin, model] = [join(root, 'bin'), join(root, 'eyes.gguf')]
  const program = join(bin, 'llama-server')
  mkdirSync(bin)
  writeFileSync(program, `#!/bin/sh\nexec "${process.execPath}" "${STAND_IN}" "$@"\n`, { mode: 0o755 })
  writeFileSync(model, behaviour)
  writeFileSync(join(project, 'dot.png'), CIRCLE)
  const settings = { ...DEFAULT_SETTINGS }
  const db = openDatabase(dataDir)
  const fleet = new Fleet({
    store: new Store(db),
    dataDir,
    now: () => Date.now(),
    monotonic: () => performance.now(),
    settings: () => ({ settings, error: null }),
    withEngine: (_settings, work) => work(engine),
    engines: { setPaused() {}, setShown() {}, forget() {} },
    vision: {
      models: async () => [
        { id: 'eyes', name: 'Eyes', path: model, projector: `${model}.mmproj`, bytes: 1e8 },
      ],
      memory: async () => ({ total: 8e9, available: 4e9 }),
      env: { PATH: bin, FLOTILLA_CACHE_DIR: root },
    },
  })
  onTestFinished(async () => {
    await fleet.close()
    db.close()
    folders.remove()
  })
  const logged = (): Logged[] =>
    (existsSync(`${model}.log`) ? readFileSync(`${model}.log`, 'utf8').trim().split('\n') : []).map((line) =>
      JSON.parse(line),
    )
  return {
    ...folders,
    fleet,
    settings,
    program,
    model,
    start: (text: string, mode: Mode = 'auto', scratch = false) =>
      fleet.start({ project, mode, text, scratch }).session,
    runs: () => logged().filter(({ pid }) => pid),
    pids: () => logged().flatMap(({ pid }) => pid ?? []),
    questions: () => logged().flatMap(({ question }) => question ?? []),
  }
}

export const readingsOf = (session: Session): string[] =>
  messagesOf(session, 'user').flatMap(({ reading, text }) => (reading ? text : []))

export const noticesOf = (session: Session): string[] =>
  eventsOf(session, 'engine-notice').map(({ text }) => text)
