/** Works in every role at once, with the commands that the window's controls send. */
import { EventEmitter } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Ask } from '../../shared/asks.ts'
import { CHAT_KIND } from '../../shared/kinds.ts'
import type { Push } from '../../shared/pushes.ts'
import type { SessionRow } from '../../shared/rail.ts'
import type { Folders } from '../support/folders.ts'
import { png } from '../support/image-files.ts'
import { SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'
import type { AppProcess } from './app-process.ts'
import type { Random } from './random.ts'
import { ROLES, type Role, roleOf } from './roles.ts'
import type { Witness } from './witness.ts'

const GLANCE_MS = 250

export class User extends EventEmitter<{ accepted: [] }> {
  readonly #folders: Folders
  readonly #endpoint: string
  readonly #witness: Witness
  /** How many prompts each session has been sent. */
  readonly #sent = new Map<string, number>()
  #drops = 0

  constructor(folders: Folders, endpoint: string, witness: Witness) {
    super()
    this.#folders = folders
    this.#endpoint = endpoint
    this.#witness = witness
  }

  /** Goes on until the app is killed. `complain` hears of whatever goes wrong before that. */
  work(app: AppProcess, roles: Role[], random: Random, complain: (error: unknown) => void): void {
    const guard = (work: Promise<void>): void => void work.catch((error) => app.killed || complain(error))
    const answers = random.fork('answers')
    app.on('push', (push) => {
      const ask = askIn(push)
      if (ask && 'session' in push) guard(this.#answer(app, push.session, ask, answers))
    })
    guard(this.#glance(app))
    for (const role of roles) guard(this.#play(app, role, random.fork(role.name)))
  }

  /** Drops an image on a session's composer, or on the new-session screen's. */
  async drop(app: AppProcess, session: string | null): Promise<void> {
    const name = `${this.#witness.tag()}.png`
    const path = join(this.#folders.root, name)
    writeFileSync(path, png(64 + 2 * this.#drops++, 64))
    await app.send({ type: 'attachment.add-file', session, source: 'drop', path })
    this.#witness.images.add(name)
  }

  async #play(app: AppProcess, role: Role, random: Random): Promise<void> {
    const left = sessionOf(app, role)
    // It is refused where the last task ended well.
    if (left && !left.inTask && role.prompts > 1) await app.ask({ type: 'task.resume', session: left.id })
    for (;;) {
      await sleep(random.between(20, role.pauseMs))
      if (app.killed) return
      const row = sessionOf(app, role)
      if (row?.inTask) continue
      if (row && (this.#sent.get(row.id) ?? 1) < role.prompts) {
        await this.#prompt(app, role, row.id, random)
        if (random.oneIn(2)) await this.#prompt(app, role, row.id, random)
      } else {
        // A row is idle for a moment between a task and a queued one, and two writers would refuse each other's changes.
        await app.sync()
        if (!sessionOf(app, role)?.inTask) await this.#prompt(app, role, null, random)
      }
    }
  }

  async #prompt(app: AppProcess, role: Role, session: string | null, random: Random): Promise<void> {
    if (role.drops) await this.drop(app, session)
    const pending = role.drops ? await app.send({ type: 'attachment.pending', session }) : []
    const steps = random.shuffled(role.steps ?? []).slice(0, 2)
    const text = [`${this.#witness.tag()} ${role.name}:`, ...steps.flat()].join(' ')
    const prompt = { text, attachments: pending.map(({ id }) => id) }
    if (session !== null) {
      this.#sent.set(session, (this.#sent.get(session) ?? 1) + 1)
      await app.send({ type: 'prompt.send', session, steer: random.oneIn(5), ...prompt })
    } else {
      const where = role.steps
        ? { project: this.#folders.project, model: { endpoint: this.#endpoint, model: SCRIPTED_MODEL } }
        : // Random weights never come to an answer.
          { project: null, kind: CHAT_KIND, limits: { max_turns: 1 } }
      await app.send({ type: 'session.start', mode: role.mode, worktree: false, ...where, ...prompt })
    }
    this.#witness.prompts.set(
      text,
      pending.map(({ name }) => name),
    )
    this.emit('accepted')
  }

  async #glance(app: AppProcess): Promise<void> {
    while (!app.killed) {
      for (const role of ROLES.filter(({ watched }) => watched)) {
        const row = sessionOf(app, role)
        if (row) await app.send({ type: 'session.open', session: row.id })
        await sleep(GLANCE_MS)
      }
    }
  }

  async #answer(app: AppProcess, session: string, { id: askId, kind }: Ask, random: Random): Promise<void> {
    await sleep(random.between(0, 200))
    const yes =
      kind === 'approval' ? ({ kind: 'allow' } as const) : ({ kind: 'reply', text: 'Yes.' } as const)
    const answer = random.oneIn(4) ? ({ kind: 'refuse' } as const) : yes
    // An ask that is heard of twice is no longer open the second time.
    const { ok } = await app.ask({ type: 'ask.answer', session, askId, answer })
    if (ok) this.#witness.answers.add(askId)
  }
}

function sessionOf(app: AppProcess, role: Role): SessionRow | undefined {
  return [...app.rows.values()].findLast((row) => roleOf(row) === role)
}

function askIn(push: Push): Ask | null {
  if (push.type === 'session') return push.state.ask
  return push.type === 'event' && push.event.type === 'ask-opened' ? push.event.ask : null
}
