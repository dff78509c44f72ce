import { isDeepStrictEqual } from 'node:util'
import type { BrowserWindow, WebContents } from 'electron'
import type { MenuAction, Push } from '../../shared/pushes.ts'
import type { Store } from '../store/store.ts'
import { createWindow } from './create-window.ts'
import { createQuickWindow } from './quick-window.ts'
import { watchRenderer } from './renderer-watch.ts'
import { Viewer, type WindowRole } from './viewer.ts'
import { rememberBounds, savedBounds } from './window-bounds.ts'

const OWN_WINDOW = { width: 900, height: 720, minWidth: 600, minHeight: 480 }

/** What a session's own window cannot do, having no rail. */
const RAIL_ACTIONS: MenuAction[] = ['new-session', 'next-session', 'previous-session', 'next-attention']

/** The main window, the sessions' own, and the quick box. Closing one destroys it and leaves the work running. */
export class Windows {
  readonly #store: Store
  readonly #quitting: () => boolean
  readonly #viewers = new Set<Viewer>()

  constructor(store: Store, quitting: () => boolean) {
    this.#store = store
    this.#quitting = quitting
  }

  /** All but the quick box, which goes as soon as the user turns away. */
  get lasting(): BrowserWindow[] {
    return [...this.#viewers].filter(({ role }) => role.kind !== 'quick').map(({ window }) => window)
  }

  /** Brings the main window to the front, opening it if need be, and hands it `push`. */
  reveal(push?: Push): void {
    this.#raise({ kind: 'main' }, () => this.#createMain(), push)
  }

  /** In its own window if it has one, else in the main one. */
  revealSession(session: string): void {
    const own = this.#find(({ role, session: open }) => role.kind === 'session' && open?.id === session)
    if (own) raise(own.window)
    else this.reveal({ type: 'navigate', session })
  }

  /** A session has at most one window of its own. */
  openOwn(session: string): void {
    this.#raise({ kind: 'session', session }, () => createWindow(OWN_WINDOW))
  }

  openQuick(): void {
    this.#raise({ kind: 'quick' }, createQuickWindow)
  }

  /** Hands a menu's action to the focused window if it can do it, else to the main one. */
  act(action: MenuAction): void {
    const own = this.#find(({ role, window }) => role.kind === 'session' && window.isFocused())
    const push: Push = { type: 'menu', action }
    if (own && !RAIL_ACTIONS.includes(action)) own.push(push)
    else this.reveal(push)
  }

  viewerOf(sender: WebContents): Viewer | null {
    return this.#find(({ window }) => window.webContents === sender) ?? null
  }

  /** A push about one session goes only to the windows that have it open. */
  broadcast(push: Push, except?: Viewer): void {
    for (const viewer of this.#viewers) {
      if (viewer !== except && (!('session' in push) || push.session === viewer.session?.id))
        viewer.push(push)
    }
  }

  #find(test: (viewer: Viewer) => boolean): Viewer | undefined {
    return this.#viewers.values().find((viewer) => !viewer.gone && test(viewer))
  }

  #raise(role: WindowRole, create: () => BrowserWindow, push?: Push): void {
    if (this.#quitting()) return
    const open = this.#find((viewer) => isDeepStrictEqual(viewer.role, role))
    const viewer = open ?? this.#add(create(), role)
    if (push) viewer.push(push)
    if (open) raise(open.window)
  }

  #add(window: BrowserWindow, role: WindowRole): Viewer {
    const viewer = new Viewer(window, role)
    this.#viewers.add(viewer)
    watchRenderer(viewer)
    window.on('closed', () => this.#viewers.delete(viewer))
    if (role.kind === 'quick') window.on('blur', () => viewer.inDialog || window.close())
    return viewer
  }

  #createMain(): BrowserWindow {
    const window = createWindow(savedBounds(this.#store))
    rememberBounds(window, (key, value) => this.#store.remember(key, value))
    return window
  }
}

function raise(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore()
  window.show()
  window.focus()
}
