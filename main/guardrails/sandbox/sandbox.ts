import { existsSync } from 'node:fs'
import { rm, stat, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { FlotillaError, messageOf } from '../../../shared/errors.ts'
import type { Allowances } from '../../../shared/sandbox.ts'
import type { Enclosure } from '../../workspace/commands/enclosure.ts'
import type { Environment } from '../../workspace/commands/environment.ts'
import { realPath, shownPath } from '../../workspace/paths.ts'
import type { Permissions } from '../guard.ts'
import type { Folders } from '../place.ts'
import { availability, forgetAvailability } from './availability.ts'
import type { Driver } from './driver.ts'
import { type KeptRoom, openRoom, WATCH_LIST } from './keeper.ts'
import { findObstacle } from './obstacles.ts'
import { planFor } from './plan.ts'
import { setAside, toWatch, unsafeInNewRepository, type Watched } from './set-aside.ts'
import { sightOf } from './view.ts'

/** How long the temporary folder outlasts the last command. */
const IDLE_MS = 30 * 60_000

/** What a power cut left in a data folder is removed before its first room opens. */
const clearings = new Map<string, Promise<void>>()

/** One session's sandbox. It opens with the first command, and lasts at least until the last job ends. */
export class Sandbox {
  readonly #folders: Folders
  readonly #allowances: () => Allowances
  readonly #lent: Permissions['lent']
  #room: Promise<KeptRoom> | null = null
  #idle: NodeJS.Timeout | undefined
  #running = 0
  #count = 0
  /** When its commands were waited for. What was created then is theirs. */
  readonly #spans: [from: number, until: number][] = []

  constructor(folders: Folders, allowances: () => Allowances, lent?: Permissions['lent']) {
    this.#folders = folders
    this.#allowances = allowances
    this.#lent = lent
  }

  /** Rejects if the sandbox cannot be had: a command that was judged as sandboxed never runs without it. */
  async enclose(env: Environment, background: boolean): Promise<Enclosure> {
    clearTimeout(this.#idle)
    this.#running++
    try {
      const found = await availability()
      if (!found.available) throw new Error(found.reason)
      return await this.#enclose(found.driver, env, background)
    } catch (cause) {
      this.#leave()
      forgetAvailability()
      throw new FlotillaError('input', `The sandbox could not start: ${messageOf(cause)}`, { cause })
    }
  }

  /** Ends whatever still runs in it, and removes its temporary folder. */
  async close(): Promise<void> {
    const room = this.#room
    this.#room = null
    clearTimeout(this.#idle)
    await (await room?.catch(() => null))?.close()
  }

  async #enclose(driver: Driver, env: Environment, background: boolean): Promise<Enclosure> {
    const room = await this.#open(driver)
    const [project, dataDir, home] = await Promise.all([
      realPath(this.#folders.project),
      realPath(this.#folders.dataDir),
      realPath(env.HOME || homedir()),
    ])
    const { platform } = driver
    const plan = await planFor({
      project,
      dataDir,
      home,
      env,
      platform,
      tmp: room.tmpInside,
      allowances: this.#allowances(),
      lent: await this.#lent?.(),
      system: await driver.wishes(room),
      isOwn: (file) => this.#isOwn(file),
    })
    const file = join(room.folder, `${++this.#count}`)
    const wrapper = await driver.wrap(plan, room, project, file)

    const inReach = (path: string): boolean => sightOf(plan.view, join(path, '..')) === 'write'
    const forGood = await toWatch(plan.controls.filter(inReach))
    // The user may well create these while a job runs, so they are watched only while the command is waited for.
    const nested = plan.repository && plan.repository.top !== project ? [join(project, '.git')] : []
    const forNow = background ? [] : await toWatch([join(project, '.flotilla'), ...nested])
    const mayBegin = !background && plan.repository === null && !existsSync(join(project, '.git'))
    await listForKeeper(file, [...forGood, ...forNow])

    const startedAt = Date.now()
    let waited = !background
    const sweep = async (): Promise<string[]> => {
      if (!waited) return setAside(forGood)
      waited = false
      this.#spans.push([startedAt, Date.now()])
      const unsafe = mayBegin ? await unsafeInNewRepository(project).catch(() => []) : []
      const moved = await setAside([...forGood, ...forNow, ...unsafe])
      await listForKeeper(file, forGood).catch(() => {})
      return moved
    }
    // One sweep at a time, and what any of them moved is told once.
    let untold: Promise<string[]> = Promise.resolve([])
    let released = false
    return {
      wrapper,
      env: plan.env,
      review: async (ending) => {
        const moved = released ? untold : untold.then(async (earlier) => [...earlier, ...(await sweep())])
        untold = moved.then(() => [])
        const names = (await moved).map((path) => shownPath(project, path))
        if (names.length === 0) return findObstacle(ending, plan, platform)
        const text = `The sandbox protects .flotilla and git's config and hooks, so what was written there is now ${names.join(', ')}.`
        return { obstacle: 'protected', text }
      },
      release: async () => {
        released = true
        untold = untold.then(async (earlier) => [...earlier, ...(await sweep())])
        await untold
        await Promise.all([file, file + WATCH_LIST].map((path) => rm(path, { force: true }).catch(() => {})))
        this.#leave()
      },
    }
  }

  #open(driver: Driver): Promise<KeptRoom> {
    if (this.#room) return this.#room
    const room = sweepSandboxes(this.#folders.dataDir).then((parent) => openRoom(driver, parent))
    const forget = (): void => {
      if (this.#room === room) this.#room = null
    }
    void room.then(({ gone }) => gone).then(forget, forget)
    this.#room = room
    return room
  }

  #leave(): void {
    if (--this.#running === 0 && this.#room) this.#idle = setTimeout(() => this.close(), IDLE_MS).unref()
  }

  async #isOwn(file: string): Promise<boolean> {
    const born = (await stat(file).catch(() => null))?.birthtimeMs ?? 0
    return this.#spans.some(([from, until]) => born >= from && born <= until)
  }
}

/** Removes, once, the temporary files that a power cut left of sessions' commands. Resolves with the rooms' folder. */
export async function sweepSandboxes(dataDir: string): Promise<string> {
  const parent = join(dataDir, 'sandboxes')
  const cleared = clearings.get(parent) ?? rm(parent, { recursive: true, force: true }).catch(() => {})
  clearings.set(parent, cleared)
  await cleared
  return parent
}

function listForKeeper(file: string, watched: Watched[]): Promise<void> {
  const absent = watched.filter(({ path, link }) => link === null && !path.includes('\n'))
  return writeFile(file + WATCH_LIST, absent.map(({ path }) => `${path}\n`).join(''))
}
