import type { Ask } from '../../shared/asks.ts'
import { wasInterrupted } from '../../shared/outcome.ts'
import { attentionRows, type Mark, type SessionRow, strongestMark } from '../../shared/rail.ts'
import type { Fleet } from './fleet.ts'
import type { FleetEvent } from './host.ts'
import { askText, oneLine } from './rows.ts'

export interface AttentionSummary {
  /** The most urgent mark. A fleet that sleeps is idle. */
  mark: Mark
  /** The sessions that need the user or finished unseen, most urgent first. */
  rows: SessionRow[]
  badge: number
  /** How many sessions have a task or a job running. */
  busy: number
}

/** Something that has just happened where the user is not looking. */
export interface Notice {
  /** The session to open. For a descendant's ask, it is the root. */
  session: string
  mark: Extract<Mark, 'failed' | 'needs-you' | 'unseen'>
  title: string
  detail: string | null
}

/** What the tray, the badge and the notifications say. It reads the rows that the rail is sent, so they agree. */
export class Attention {
  summary: AttentionSummary
  readonly #fleet: Fleet
  readonly #onChange: (summary: AttentionSummary) => void
  readonly #onNotice: (notice: Notice) => void
  /** Oldest first. A removed row keeps its place as null, for an undo to fill. */
  readonly #rows: Map<string, SessionRow | null>
  readonly #unsubscribe: () => void

  constructor(
    fleet: Fleet,
    onChange: (summary: AttentionSummary) => void,
    onNotice: (notice: Notice) => void,
  ) {
    this.#fleet = fleet
    this.#onChange = onChange
    this.#onNotice = onNotice
    this.#rows = new Map(fleet.rows().map((row) => [row.id, row]))
    this.summary = this.#summarise()
    this.#unsubscribe = fleet.subscribe((event) => this.#follow(event))
  }

  close(): void {
    this.#unsubscribe()
  }

  #follow(event: FleetEvent): void {
    if (event.type === 'event' && event.event.type === 'ask-opened')
      this.#tellOfAsk(event.session, event.event.ask)
    if (event.type !== 'row' && event.type !== 'row-removed') return
    const [id, row] = event.type === 'row' ? [event.row.id, event.row] : [event.id, null]
    const before = this.#rows.get(id)
    this.#rows.set(id, row)
    const summary = this.#summarise()
    if (JSON.stringify(summary) !== JSON.stringify(this.summary)) {
      this.summary = summary
      this.#onChange(summary)
    }
    // A row that was not there a moment ago brings no news: it is restored, with the marks that it had.
    const notice = row && before && this.#noticeOf(before, row)
    if (notice) this.#onNotice(notice)
  }

  #summarise(): AttentionSummary {
    const all = [...this.#rows.values()].filter((row) => row !== null)
    const rows = attentionRows(all)
    const mark = strongestMark(all.map((row) => row.mark))
    const busy = all.filter((row) => row.busy).length
    return { mark: mark === 'asleep' ? 'idle' : mark, rows, badge: rows.length, busy }
  }

  /** Told from the event, since a failure mark can hide an ask from the row while the task waits on it. */
  #tellOfAsk(id: string, ask: Ask): void {
    const session = this.#fleet.find(id)
    const root = session?.root
    if (!session || !root || session.shown || root.shown) return
    const detail = `${root === session ? '' : 'a child '}${askText(ask)}`
    this.#onNotice({
      session: root.id,
      mark: 'needs-you',
      title: root.log.state.title,
      detail: oneLine(detail),
    })
  }

  #noticeOf(before: SessionRow, { id, mark, title, detail, parent }: SessionRow): Notice | null {
    const session = this.#fleet.find(id)
    if (session === undefined || session.shown) return null
    const { task } = session.log.state
    // A child's answer goes to its parent.
    if (mark === 'unseen' && before.mark !== mark && parent === null)
      return { session: id, mark, title, detail }
    if (mark !== 'failed' || (before.mark === mark && before.detail === detail)) return null
    return wasInterrupted(task?.outcome) ? null : { session: id, mark, title, detail }
  }
}
