import { FlotillaError } from '../../shared/errors.ts'
import type { Job, LoggedEvent, Progress, SessionEvent } from '../../shared/events.ts'
import type { ToolCall } from '../../shared/messages.ts'
import type { ChildAsk, ToolSwitch } from '../../shared/pushes.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { type LiveEvent, railEffect } from '../../shared/rail-effect.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { MODES, type Mode } from '../../shared/settings.ts'
import { type SessionAttachments, sessionAttachments } from '../images/session-attachments.ts'
import { createToolbox, type SessionToolbox } from '../tools/toolbox.ts'
import { permissionsOf } from './approvals.ts'
import { Asks } from './asks.ts'
import { memoryDesk } from './briefing.ts'
import { Changes } from './changes.ts'
import { Children } from './children.ts'
import type { SessionHost } from './host.ts'
import { allowsTool, type Lineage, modeOf, toolSwitches } from './permissions.ts'
import { worktreeOf } from './project.ts'
import { Recorder } from './recorder.ts'
import { reminderDesk } from './reminders.ts'
import { rowOf } from './rows.ts'
import { SessionLimits } from './session-limits.ts'
import { SessionLog } from './session-log.ts'
import { mcpToolsOf, offeredTo } from './session-mcp.ts'
import { noteCreated } from './session-worktree.ts'
import { Tasks } from './tasks.ts'

export interface Relations {
  parent: Session | null
  /** Makes another session of the same fleet, whose first events `begin` records. */
  create(parent: Session | null, begin: (session: Session) => void): Session
}

/** One conversation in a project, and its row on the rail. */
export class Session {
  readonly host: SessionHost
  readonly parent: Session | null
  readonly log: SessionLog
  readonly asks: Asks
  readonly tasks: Tasks
  readonly children: Children
  readonly limits: SessionLimits
  readonly changes = new Changes(this)
  readonly recorder = new Recorder(this)
  progress: Progress | null = null
  #toolbox: SessionToolbox | null = null
  #calls: ToolCall[] = []
  #call: ToolCall | null = null
  #viewers = 0
  #publishedRow = ''

  constructor(id: string, state: SessionState, host: SessionHost, { parent, create }: Relations) {
    this.host = host
    this.parent = parent
    this.log = new SessionLog(id, state, host, (event) => this.#onEvent(event))
    this.asks = new Asks(this.log)
    this.limits = new SessionLimits(this)
    this.tasks = new Tasks(this)
    this.children = new Children(this, create)
    if (state.createdAt > 0) this.#publishedRow = JSON.stringify(this.row)
  }

  get id(): string {
    return this.log.id
  }

  /** Where its tools work: in its worktree or its root's, else in the project. A chat has none. */
  get folder(): string | null {
    return worktreeOf(this.lineage)?.folder ?? this.log.state.project
  }

  get lineage(): Lineage {
    return [this.log.state, ...(this.parent?.lineage ?? [])]
  }

  get root(): Session {
    return this.parent?.root ?? this
  }

  /** The session and its descendants, parents first. */
  get tree(): Session[] {
    return [this, ...this.children.sessions.flatMap((child) => child.tree)]
  }

  get deleted(): boolean {
    return this.lineage.some((state) => state.deleted)
  }

  get shown(): boolean {
    return this.#viewers > 0
  }

  get attachments(): SessionAttachments {
    return sessionAttachments(this.host.images, this.id)
  }

  get jobs(): Job[] {
    return this.#toolbox?.runningJobs() ?? []
  }

  get tools(): ToolSwitch[] {
    return toolSwitches(this.lineage, offeredTo(this))
  }

  get childAsks(): ChildAsk[] {
    return this.tree
      .slice(1)
      .flatMap(({ id, log: { state } }) =>
        state.ask ? { session: id, title: state.title, ask: state.ask } : [],
      )
  }

  get row(): SessionRow {
    const { host, log } = this
    return rowOf(this.id, log.state, {
      mode: modeOf(this.lineage),
      worktree: worktreeOf(this.lineage),
      starting: this.tasks.starting,
      paused: host.gate.paused,
      progress: this.progress,
      call: this.#call,
      jobs: this.jobs.length,
      childAsk: this.childAsks[0]?.ask ?? null,
      rested: host.now() >= log.state.activeAt + host.asleepAfterMs(),
    })
  }

  get toolbox(): SessionToolbox {
    this.#toolbox ??= createToolbox({
      // A session with no project reaches only its attachments.
      project: this.folder ?? '',
      dataDir: this.host.dataDir,
      mode: () => modeOf(this.lineage),
      allows: (tool) => allowsTool(this.lineage, tool),
      permissions: permissionsOf(this),
      attachments: this.attachments,
      seen: this.host.store.seenFiles(this.id),
      delegate: (request) => this.children.start(request).id,
      status: () => this.limits.status(),
      readingSpeed: () => this.host.store.readingSpeed(this.id),
      reminders: reminderDesk(this),
      further: mcpToolsOf(this),
      memory: () => memoryDesk(this),
      // A session that was never created only lends its tools, and has no history to record in.
      track: (deed, signal, act) =>
        this.log.state.createdAt > 0 ? this.recorder.track(deed, signal, act) : act(),
      allowances: () => this.host.store.projects.read(this.log.state.project ?? '').sandbox,
      onJobsChange: () => {
        this.recorder.jobsChanged()
        this.host.publish({ type: 'jobs', session: this.id, jobs: this.jobs })
        this.notice({ type: 'jobs-changed' })
      },
    })
    return this.#toolbox
  }

  /** Counts a viewer until the returned function is called. */
  show(): () => void {
    this.markSeen()
    this.#countViewer(1)
    this.host.battery.review()
    let shown = true
    return () => {
      if (shown) this.#countViewer(-1)
      shown = false
    }
  }

  markSeen(): void {
    const { diamond, failure } = this.log.state
    if (diamond || failure !== null) this.log.recordAnyway({ type: 'seen' })
  }

  setMode(mode: Mode): void {
    const ceiling = this.parent && modeOf(this.parent.lineage)
    if (ceiling && MODES.indexOf(mode) > MODES.indexOf(ceiling)) {
      throw new FlotillaError(
        'input',
        `A child cannot have more permission than its parent, which is in ${ceiling} mode.`,
      )
    }
    if (mode !== this.log.state.mode) this.log.record({ type: 'mode-changed', mode })
  }

  setTool(tool: string, on: boolean): void {
    if (!this.tools.some(({ name }) => name === tool))
      throw new FlotillaError('input', `This session has no ${tool} tool.`)
    const others = this.log.state.toolsOff.filter((name) => name !== tool)
    this.log.record({ type: 'tools-changed', off: on ? others : [...others, tool] })
  }

  setProgress(progress: Progress | null): void {
    if (progress === null && this.progress === null) return
    const changed = progress?.phase !== this.progress?.phase || progress?.phase === 'children'
    this.progress = progress
    this.host.publish({ type: 'progress', session: this.id, progress })
    this.notice({ type: changed ? 'phase-changed' : 'progress' })
  }

  async stopJobs(): Promise<void> {
    await this.#toolbox?.stopJobs()
  }

  /** Sends the row if the event bears on the rail and the row has changed. */
  notice(event: SessionEvent | LiveEvent): void {
    if (railEffect(event) === 'nothing') return
    const row = this.deleted ? null : this.row
    const text = JSON.stringify(row)
    if (text === this.#publishedRow) return
    this.#publishedRow = text
    this.host.publish(row ? { type: 'row', row } : { type: 'row-removed', id: this.id })
  }

  #countViewer(change: 1 | -1): void {
    this.#viewers += change
    this.host.engines.setShown(this.id, this.shown)
  }

  #onEvent(event: LoggedEvent): void {
    if (event.type === 'project-moved') this.#toolbox = null
    if (event.type === 'model-changed') this.tasks.forgetKey()
    this.#followCalls(event)
    this.limits.onEvent(event)
    noteCreated(this, event)
    if (event.type === 'prompt-cancelled' && this.log.state.attached) this.host.images.planSweep()
    this.host.publish({ type: 'event', session: this.id, event })
    this.notice(event)
    if (event.type === 'mode-changed' || event.type === 'tools-changed' || event.type === 'deleted') {
      for (const session of this.tree) {
        if (event.type === 'tools-changed')
          this.host.publish({ type: 'tools', session: session.id, tools: session.tools })
        session.notice({ type: 'relative-changed' })
      }
    }
    if (event.type === 'fresh-start')
      this.host.publish({ type: 'tools', session: this.id, tools: this.tools })
    if (event.type === 'ask-opened' || event.type === 'ask-closed') {
      for (let ancestor = this.parent; ancestor; ancestor = ancestor.parent) {
        this.host.publish({ type: 'child-asks', session: ancestor.id, childAsks: ancestor.childAsks })
        ancestor.notice({ type: 'relative-changed' })
      }
    }
    this.parent?.children.onChildEvent(this, event)
  }

  #followCalls(event: LoggedEvent): void {
    if (event.type === 'tool-started') this.#call = this.#calls.find(({ id }) => id === event.callId) ?? null
    if (event.type === 'message' || event.type === 'task-ended') this.#call = null
    if (event.type === 'message' && event.message.role === 'assistant') this.#calls = event.message.calls
  }
}
