import type { BrowserWindow } from 'electron'
import { PUSH_CHANNEL } from '../../shared/channels.ts'
import type { AppState, Push } from '../../shared/pushes.ts'
import type { Session } from '../fleet/session.ts'

export type WindowRole = AppState['window']

/** What a page that replaces a crashed one is told. */
interface Reload {
  notice: string
  withoutSession: boolean
}

/** One window's view of the fleet: the session that it has open, and whether that counts as shown. */
export class Viewer {
  readonly window: BrowserWindow
  readonly role: WindowRole
  #dialogs = 0
  #session: Session | null = null
  #leave: (() => void) | null = null
  /** What the menus and the tray asked of a page that was still loading. Null once it listens. */
  #waiting: Push[] | null = []
  #reload: Reload | null = null

  constructor(window: BrowserWindow, role: WindowRole) {
    this.window = window
    this.role = role
    const recount = (): void => this.#recount()
    const forget = (): void => {
      this.#waiting ??= []
      this.open(null)
    }
    window.on('focus', recount).on('blur', recount).on('show', recount).on('hide', recount)
    window.on('minimize', recount).on('restore', recount).on('closed', forget)
    window.webContents.on('render-process-gone', forget).on('did-navigate', forget)
  }

  get session(): Session | null {
    return this.#session
  }

  /** A closing window loses its page first. */
  get gone(): boolean {
    return this.window.isDestroyed() || this.window.webContents.isDestroyed()
  }

  /** Whether a native dialog of this window is open, and so has its focus. */
  get inDialog(): boolean {
    return this.#dialogs > 0
  }

  async withDialog<Value>(show: (window: BrowserWindow) => Promise<Value>): Promise<Value> {
    this.#dialogs += 1
    try {
      return await show(this.window)
    } finally {
      this.#dialogs -= 1
    }
  }

  afterReload(reload: Reload): void {
    this.#reload = reload
  }

  /** The page has subscribed. */
  sync(state: Omit<AppState, 'window'>): void {
    const waiting = this.#waiting ?? []
    this.#waiting = null
    const reload = this.#reload
    this.#reload = null
    const elsewhere = reload?.withoutSession || waiting.some((push) => this.#leadsAway(push))
    const lastOpen = elsewhere || this.role.kind !== 'main' ? null : state.lastOpen
    this.push({ type: 'app', state: { ...state, lastOpen, window: this.role } })
    for (const push of waiting) this.push(push)
    if (reload) this.push({ type: 'notice', text: reload.notice })
  }

  open(session: Session | null): void {
    this.#leave?.()
    this.#leave = null
    this.#session = session
    this.#recount()
  }

  push(push: Push): void {
    if (this.gone) return
    if (this.#leadsAway(push)) this.open(null)
    if (this.#waiting === null) this.window.webContents.send(PUSH_CHANNEL, push)
    else if (push.type === 'menu' || push.type === 'navigate') this.#waiting.push(push)
  }

  /** A window that comes up on its way to another session must not clear the mark of the one that it leaves. */
  #leadsAway(push: Push): boolean {
    if (push.type === 'navigate') return push.session !== this.#session?.id
    return push.type === 'menu' && push.action === 'new-session'
  }

  #recount(): void {
    const { window } = this
    const looking = !window.isDestroyed() && window.isVisible() && window.isFocused() && !window.isMinimized()
    if (looking && this.#session) {
      this.#leave ??= this.#session.show()
    } else {
      this.#leave?.()
      this.#leave = null
    }
  }
}
