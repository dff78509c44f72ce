/** The display and the data folders on which the app is measured. */
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ensureBundle } from '../../../build/bundle/bundle.ts'
import { fingerprint } from '../../../build/bundle/fingerprint.ts'
import { ensureDesktop } from '../../../build/setup/desktop.ts'
import { hasDisplay, startDisplay } from '../../../build/setup/display.ts'
import { cache, root } from '../../../build/setup/paths.ts'
import { say } from '../../../build/setup/process.ts'
import { produce } from '../../../build/setup/produce.ts'
import { writeConfig } from '../../support/folders.ts'
import { addManySessions, type FleetSize } from '../../support/many-sessions.ts'
import { searchNoHome } from '../../support/search-no-home.ts'
import { clickRow, painted } from './page.ts'
import { Running } from './running.ts'

export const SIZES = ['usual', 'tenfold'] as const
export type Size = (typeof SIZES)[number]

const FULL: Record<Size, FleetSize> = {
  usual: { sessions: 200, messages: 500 },
  tenfold: { sessions: 2000, messages: 5000 },
}
const SMOKE: Record<Size, FleetSize> = {
  usual: { sessions: 10, messages: 20 },
  tenfold: { sessions: 100, messages: 200 },
}

const SEEDED = join(cache, 'bench-fleets')
/** What decides a seeded database's bytes. */
const SEED_SOURCES = [
  ...['migrations', 'store.ts', 'indexes.ts'].map((name) => `main/store/${name}`),
  'shared/session-state.ts',
  'test/support/many-sessions.ts',
  'test/support/sample-text.ts',
]

export class Stage {
  readonly rounds: number
  readonly smoke: boolean
  readonly #scratch = mkdtempSync(join(tmpdir(), 'flotilla-bench-'))
  readonly #version = fingerprint(root, SEED_SOURCES).slice(0, 12)

  private constructor(smoke: boolean) {
    this.smoke = smoke
    this.rounds = smoke ? 1 : 5
    process.once('exit', () => rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 5 }))
  }

  static async open(smoke: boolean): Promise<Stage> {
    await ensureBundle()
    const runtime = await ensureDesktop()
    if (!runtime.official) process.env.ELECTRON_OVERRIDE_DIST_PATH = runtime.dist
    searchNoHome()
    if (!hasDisplay()) {
      const display = await startDisplay()
      await display.startTray()
      process.env.DISPLAY = display.name
    }
    const stage = new Stage(smoke)
    await stage.#seed()
    return stage
  }

  /** A folder for a session to work in. */
  get project(): string {
    return join(SEEDED, 'projects', 'shop')
  }

  /** Starts the app on a new copy of the seeded folder, and resolves once its rail is drawn. */
  async launch(
    size: Size,
    { config = {}, timers = false }: { config?: Record<string, unknown>; timers?: boolean } = {},
  ): Promise<{ app: Running; ms: number }> {
    const dataDir = this.#emptyFolder(size)
    cpSync(this.#seeded(size), dataDir, { recursive: true })
    writeConfig(dataDir, config)
    const app = new Running('flotilla', dataDir, { timers })
    return { app, ms: (await app.inPage(painted, { selector: '[data-drop-session]' })) - app.startedAt }
  }

  async launchEmpty(): Promise<{ app: Running; ms: number }> {
    const app = new Running('empty', this.#emptyFolder('empty'))
    return { app, ms: (await app.inPage(painted, { selector: 'p' })) - app.startedAt }
  }

  #emptyFolder(name: string): string {
    const folder = join(this.#scratch, name)
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    mkdirSync(folder)
    return folder
  }

  #sizeOf(size: Size): FleetSize {
    return (this.smoke ? SMOKE : FULL)[size]
  }

  #seeded(size: Size): string {
    return join(SEEDED, `${this.#version}-${this.#sizeOf(size).sessions}`)
  }

  async #seed(): Promise<void> {
    mkdirSync(SEEDED, { recursive: true })
    for (const name of readdirSync(SEEDED))
      if (name !== 'projects' && !name.includes(this.#version))
        rmSync(join(SEEDED, name), { recursive: true })
    for (const size of SIZES)
      await produce(this.#seeded(size), async (staged) => {
        say(`Seeding ${this.#sizeOf(size).sessions} sessions`)
        mkdirSync(staged)
        addManySessions(staged, join(SEEDED, 'projects'), this.#sizeOf(size))
      })
  }
}

/** Clicks a session's row, and returns how long it took for its last words to be drawn. */
export function open(app: Running, { id, last }: { id: string; last: string }): Promise<number> {
  return app.inMain(
    async ({ page }, source: string) => (await page).executeJavaScript(source),
    `(${clickRow})(${JSON.stringify(id)}).then(async (clickedAt) =>
      (await (${painted})(${JSON.stringify({ selector: '[role="log"] p', text: last })})) - clickedAt)`,
  )
}
