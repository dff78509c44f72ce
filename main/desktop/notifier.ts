import { app, Notification } from 'electron'
import { revealControls } from '../../shared/hidden-characters.ts'
import type { Mark } from '../../shared/rail.ts'
import type { AttentionSummary, Notice } from '../fleet/attention.ts'

/** `appId` of electron-builder.yml. Windows shows a notification only under the id of an installed shortcut. */
const APP_ID = 'app.flotilla.desktop'
/** A mark can go at once, as when a queued prompt starts or the window is about to open the session. */
const SETTLE_MS = 400

/** System notifications, at most one for each session. */
export class Notifier {
  readonly #open: (session: string) => void
  /** Holding a notification is also what keeps its click handler alive. */
  readonly #shown = new Map<string, { mark: Mark; notification: Notification; timer: NodeJS.Timeout }>()
  #marks = new Map<string, Mark>()

  constructor(open: (session: string) => void) {
    this.#open = open
    if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath)
  }

  show(notice: Notice, body = bodyOf(notice)): void {
    if (!Notification.isSupported()) return
    const { session, mark, title } = notice
    this.#withdraw(session)
    const notification = new Notification({
      title: revealControls(title),
      body: escaped(revealControls(body)),
      silent: mark === 'unseen',
    })
    notification.on('click', () => this.#open(session))
    this.#shown.set(session, { mark, notification, timer: setTimeout(() => notification.show(), SETTLE_MS) })
  }

  /** Withdraws those whose mark has gone. A child's ask is told just before its root is marked, so only a change counts. */
  follow({ rows }: AttentionSummary): void {
    const before = this.#marks
    this.#marks = new Map(rows.map(({ id, mark }) => [id, mark]))
    for (const [session, { mark }] of this.#shown) {
      const now = this.#marks.get(session)
      if (now !== mark && now !== before.get(session)) this.#withdraw(session)
    }
  }

  close(): void {
    for (const session of this.#shown.keys()) this.#withdraw(session)
  }

  #withdraw(session: string): void {
    const shown = this.#shown.get(session)
    clearTimeout(shown?.timer)
    shown?.notification.close()
    this.#shown.delete(session)
  }
}

function bodyOf({ mark, detail }: Notice): string {
  const state = { failed: 'Failed', 'needs-you': 'Needs you', unseen: 'Finished' }[mark]
  return detail === null ? state : `${state}: ${detail}`
}

function escaped(body: string): string {
  // Linux's notification servers read the body as markup, and a model wrote part of it.
  return process.platform === 'linux' ? body.replaceAll('&', '&amp;').replaceAll('<', '&lt;') : body
}
