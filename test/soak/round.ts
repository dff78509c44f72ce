/** A run of kills on one data folder and one project. */
import { once } from 'node:events'
import { existsSync, globSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../shared/errors.ts'
import type { Folders } from '../support/folders.ts'
import { enginesOf } from '../support/processes.ts'
import { AppProcess } from './app-process.ts'
import {
  checkEffects,
  checkHistory,
  checkImages,
  checkWhole,
  temporaries,
  versionsIn,
} from './check-files.ts'
import { checkLog, checkMarks } from './check-log.ts'
import { add, type Counts, casualties, countChecked, type Figures } from './figures.ts'
import { leftovers } from './leftovers.ts'
import type { Kind } from './plan.ts'
import { FIRST_FILES, RUNS } from './project.ts'
import type { Random } from './random.ts'
import { keepsMark, ROLES } from './roles.ts'
import { readStored, type Stored } from './stored.ts'
import { User } from './user.ts'
import { change, until } from './waiting.ts'
import type { Witness } from './witness.ts'

export class Round {
  readonly faults = new Set<string>()
  readonly #folders: Folders
  readonly #witness: Witness
  readonly #user: User
  readonly #figures: Figures
  /** Of the project's files, as each kill left them. */
  readonly #versions = new Set<string>()
  /** What kills have left for the next start to remove. */
  readonly #temporaries = new Set<string>()
  #casualties: Counts = {}
  #app: AppProcess | null = null
  #startedAt = 0
  #startMs = 0
  #loadMs = 0
  /** When the local model last finished a turn. */
  #answeredAt = 0
  #engineKilledAt = 0

  constructor(folders: Folders, endpoint: string, witness: Witness, figures: Figures) {
    this.#folders = folders
    this.#witness = witness
    this.#figures = figures
    this.#user = new User(folders, endpoint, witness)
    mkdirSync(join(folders.root, 'tmp'))
  }

  /** It ends at its first fault, so that the folders stay as that left them. */
  async run(kinds: Kind[], random: Random): Promise<void> {
    try {
      for (const [index, kind] of kinds.entries()) {
        await this.#kill(kind, random.fork(index))
        if (this.faults.size > 0) return
        add(this.#figures.kills, kind)
      }
      await this.#finish(random.fork('end'))
    } catch (error) {
      this.faults.add(messageOf(error))
    } finally {
      if (this.#app) await this.#killApp(this.#app)
    }
  }

  async #kill(kind: Kind, random: Random): Promise<void> {
    if (kind === 'app-start' || kind === 'app-recovery') {
      const owned = kind === 'app-recovery' && change(this.#folders.dataDir, (name) => name === 'owner.json')
      const app = this.#launch()
      await owned
      await sleep(random.between(0, owned ? 120 : this.#startMs))
      return this.#killApp(app)
    }
    const app = this.#app ?? (await this.#start(random, kind === 'engine' || random.oneIn(4)))
    if (kind !== 'engine-load') await this.#engineWorksOn()
    if (kind.startsWith('engine')) return this.#killEngine(app, kind, random)
    await sleep(random.between(0, kind === 'app' ? 1_200 : 400))
    const { project } = this.#folders
    if (kind === 'app-write') await change(project, (name) => !(name in FIRST_FILES))
    if (kind === 'app-command') await change(project, (name) => name === RUNS)
    if (kind === 'app-prompt') await once(this.#user, 'accepted', { signal: AbortSignal.timeout(60_000) })
    if (kind === 'app-drop') {
      // The kill may well cut it short.
      const dropped = this.#user.drop(app, null).catch(() => undefined)
      const images = join(this.#folders.dataDir, 'images')
      const stored = existsSync(images) && random.oneIn(2)
      await Promise.race([dropped, stored ? change(images, () => true) : sleep(random.between(0, 400))])
    }
    await this.#killApp(app)
  }

  #launch(): AppProcess {
    this.#startedAt = Date.now()
    this.#engineKilledAt = 0
    this.#app = new AppProcess(this.#folders)
    return this.#app
  }

  /** Starts the app, checks what it has recovered, and sets the user to work. A local model is slow to load. */
  async #start(random: Random, local: boolean): Promise<AppProcess> {
    const marks = new Map(this.#witness.marks)
    const app = this.#launch()
    app.on('push', (push) => {
      this.#witness.hear(push, keepsMark)
      const event = push.type === 'event' ? push.event : null
      // The endpoint reports no usage.
      if (event?.type === 'turn-ended' && event.usage) this.#answeredAt = event.at
    })
    await app.connect()
    this.#startMs = Date.now() - this.#startedAt
    this.#note(checkMarks(marks, app.rows))
    for (const path of this.#temporaries) if (existsSync(path)) this.faults.add(`${path} is left behind.`)
    this.#temporaries.clear()
    this.#check()
    const roles = ROLES.filter(({ steps }) => local || steps)
    this.#user.work(app, roles, random.fork('user'), (error) => this.faults.add(messageOf(error)))
    return app
  }

  async #killApp(app: AppProcess): Promise<void> {
    if (!app.running) this.faults.add('The app ended by itself.')
    await app.kill()
    this.#app = null
    this.#note(await leftovers(app.pid, this.#folders.root))
    this.#note(checkWhole(this.#folders))
    for (const hash of versionsIn(this.#folders)) this.#versions.add(hash)
    const known = this.#temporaries.size
    for (const path of temporaries(this.#folders)) this.#temporaries.add(path)
    add(this.#figures.struck, 'a temporary file', Number(this.#temporaries.size > known))
    const log = join(this.#folders.dataDir, 'logs', 'main.log')
    this.#note((existsSync(log) && readFileSync(log, 'utf8').match(/\[error\].*/g)) || [])
  }

  async #killEngine(app: AppProcess, kind: Kind, random: Random): Promise<void> {
    const states = (pattern: string): string[] =>
      globSync(`states/*/${pattern}`, { cwd: this.#folders.dataDir })
    const pid = await until(() => enginesOf(app.pid)[0], 'No engine was started.', 100)
    if (kind === 'engine') {
      const since = Date.now()
      await this.#engineAnswers(this.#startedAt)
      this.#loadMs = Date.now() - since
    }
    if (kind === 'engine-save') {
      const state = await until(() => states('*.state')[0], 'The engine saved no state.')
      await change(join(this.#folders.dataDir, dirname(state)), (name) => name.endsWith('.part'))
    } else await sleep(random.between(0, kind === 'engine' ? 800 : Math.round(this.#loadMs * 0.8)))
    process.kill(pid, 'SIGKILL')
    await until(() => !enginesOf(app.pid).includes(pid), 'The engine outlived its kill.')
    await app.sync()
    // By now the app has heard the last of it.
    this.#engineKilledAt = Date.now()
    add(this.#figures.struck, 'a state being saved', Number(states('*.part').length > 0))
    this.#note(checkMarks(this.#witness.marks, app.rows))
    this.#check()
  }

  /** After a kill of the engine, the same app must finish a turn on a new one. */
  async #engineWorksOn(): Promise<void> {
    if (this.#engineKilledAt === 0) return
    await this.#engineAnswers(this.#engineKilledAt)
    this.#engineKilledAt = 0
    add(this.#figures.checked, 'engines that answered after a kill')
  }

  async #engineAnswers(since: number): Promise<void> {
    await until(() => this.#answeredAt > since, 'The local model does not answer.')
  }

  async #finish(random: Random): Promise<void> {
    if (this.#app === null) await this.#start(random, false)
    await this.#engineWorksOn()
    // The file history catches up in the background.
    const lacking = (): string[] => [...checkHistory(readStored(this.#folders.dataDir), this.#versions)]
    await until(() => lacking().length === 0, '', 250).catch(() => this.#note(lacking()))
    for (const [name, count] of Object.entries(countChecked(this.#check(), this.#witness)))
      add(this.#figures.checked, name, count)
  }

  /** Nothing is heard while it runs, so the witness knows nothing that is newer than the database. */
  #check(): Stored {
    const stored = readStored(this.#folders.dataDir)
    this.#note(checkLog(stored, this.#witness, this.#startedAt))
    this.#note(checkEffects(this.#folders, stored))
    this.#note(checkImages(this.#folders, stored, this.#witness))
    const now = casualties(stored)
    for (const [name, count] of Object.entries(now))
      add(this.#figures.struck, name, Number(count > (this.#casualties[name] ?? 0)))
    this.#casualties = now
    return stored
  }

  #note(faults: Iterable<string>): void {
    for (const fault of faults) this.faults.add(fault)
  }
}
