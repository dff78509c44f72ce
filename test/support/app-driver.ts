/** Starts, ends and operates one Flotilla from outside: its process, its menus and its native dialogs. */
import { once } from 'node:events'
import { basename } from 'node:path'
import { fileURLToPath } from 'node:url'
import { _electron, type ElectronApplication, expect, type Page } from '@playwright/test'
import { execa } from 'execa'
import { electronFlags } from '../../build/setup/electron.ts'
import type { MenuAction } from '../../shared/pushes.ts'
import { assets } from './assets.ts'
import { DesktopView } from './desktop-view.ts'
import type { Folders } from './folders.ts'
import { holdPromises } from './hold-promises.ts'
import { WindowView } from './window-view.ts'

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url))
const SPY = fileURLToPath(new URL('desktop-spy.ts', import.meta.url))
const ACTION_TIMEOUT_MS = 20_000
const REPLY_LOST = /Target page, context or browser has been closed|Execution context was destroyed/

export class App extends WindowView {
  readonly folders: Folders
  /** What any of its windows has logged as an error or thrown. */
  readonly errors: string[] = []
  readonly #command: { executablePath: string; args: string[]; cwd: string; env: Record<string, string> }
  #electron: ElectronApplication | null = null

  constructor(folders: Folders, env: NodeJS.ProcessEnv = {}, executable?: string) {
    super()
    this.folders = folders
    const variables = Object.entries<string | undefined>({
      ...process.env,
      FLOTILLA_DATA_DIR: folders.dataDir,
      ...env,
    })
    this.#command = {
      executablePath: executable ?? assets.electron,
      args: [...electronFlags(), ...(executable ? [] : ['-r', SPY, CHECKOUT])],
      cwd: folders.root,
      env: Object.fromEntries(variables.filter((entry): entry is [string, string] => entry[1] !== undefined)),
    }
  }

  get electron(): ElectronApplication {
    if (!this.#electron) throw new Error('The app is not running.')
    return this.#electron
  }

  get page(): Page {
    const [page] = this.electron.windows()
    if (!page) throw new Error('The app has no window.')
    return page
  }

  get desktop(): DesktopView {
    return new DesktopView(this.electron)
  }

  async start(): Promise<void> {
    await this.spawn()
    await this.#ready()
  }

  /** Starts the process, and expects no window of it. */
  async spawn(...extra: string[]): Promise<void> {
    const args = [...this.#command.args, ...extra]
    // Playwright would otherwise force the light scheme over the app's own theme.
    const electron = await _electron.launch({ ...this.#command, args, colorScheme: null })
    this.#electron = electron
    electron.context().setDefaultTimeout(ACTION_TIMEOUT_MS)
    await holdPromises(electron)
  }

  async quit(): Promise<void> {
    if (!this.#electron) return
    await this.#collectErrors()
    await this.desktop.answerWith('Quit')
    await this.#electron.close()
    this.#electron = null
  }

  /**
   * Resolves with the exit status once `cause` has made the app end by itself. Playwright drops the debugger
   * as the app ends, at times before the last call's reply, so `cause` must be one call that checks nothing.
   */
  async endsAfter(cause: () => Promise<unknown>): Promise<number | null> {
    await this.#collectErrors()
    const process = this.electron.process()
    const exited = once(process, 'exit')
    await cause().catch((error) => {
      if (!REPLY_LOST.test(error.message)) throw error
    })
    await exited
    this.#electron = null
    return process.exitCode
  }

  /** SIGKILL for the main process alone, as in a crash. */
  async kill(): Promise<void> {
    await this.#collectErrors()
    const exited = once(this.electron.process(), 'exit')
    process.kill(await this.electron.evaluate(() => process.pid), 'SIGKILL')
    this.#electron = null
    await exited
  }

  async restart(): Promise<void> {
    await this.quit()
    await this.start()
  }

  async closeWindow(): Promise<void> {
    await this.#collectErrors()
    const closed = this.page.waitForEvent('close')
    // The debugger interrupts whatever runs, so the next call must not arrive in the middle of the closing.
    await this.electron.evaluate(async ({ BrowserWindow }) => {
      const [window] = BrowserWindow.getAllWindows()
      await new Promise((resolve) => window?.once('closed', () => setImmediate(resolve)).close())
    })
    await closed
  }

  /** Launches the app a second time, and waits for that process to leave and the window to show. */
  async launchAgain(): Promise<void> {
    const { executablePath, args, cwd, env } = this.#command
    await execa(executablePath, args, { cwd, env, extendEnv: false, timeout: 60_000 })
    await this.#ready()
  }

  async menu(action: MenuAction | 'quick' | 'pause'): Promise<void> {
    await this.electron.evaluate(({ Menu }, id) => {
      const item = Menu.getApplicationMenu()?.getMenuItemById(id)
      if (!item) throw new Error(`The menu has no item "${id}".`)
      item.click()
    }, action)
  }

  /** From now on the native open dialog picks this path at once, or is dismissed if it is null. */
  async stubOpenDialog(path: string | null): Promise<void> {
    await this.electron.evaluate(({ dialog }, path) => {
      dialog.showOpenDialog = async () => ({
        canceled: path === null,
        filePaths: path === null ? [] : [path],
      })
    }, path)
  }

  /** Starts a session as a user does, and leaves it open. */
  async startSession(prompt: string, project = this.folders.project): Promise<void> {
    await this.chooseProject(project)
    await this.send(prompt)
    await expect(this.transcript).toBeVisible()
  }

  /** Opens the new-session screen on that folder. */
  async chooseProject(project = this.folders.project): Promise<void> {
    await this.stubOpenDialog(project)
    await this.rail.getByRole('button', { name: 'New session' }).click()
    const chooser = this.button(/^(Choose folder…|Project: .*)$/)
    const opensMenu = (await chooser.getAttribute('aria-haspopup')) !== null
    await chooser.click()
    if (opensMenu) await this.page.getByRole('menuitem', { name: 'Choose folder…' }).click()
    await expect(this.button(`Project: ${basename(project)}`)).toHaveAttribute('aria-expanded', 'false')
  }

  async #ready(): Promise<void> {
    await this.electron.firstWindow()
    await expect(this.rail).toBeVisible()
    await expect
      .poll(() => this.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getFocusedWindow() !== null))
      .toBe(true)
  }

  /** Reads each page's history as it ends, since a listener would miss what it logged while loading. */
  async #collectErrors(): Promise<void> {
    for (const page of this.electron.windows()) {
      const logged = (await page.consoleMessages({ filter: 'all' })).filter(
        (message) => message.type() === 'error',
      )
      const thrown = await page.pageErrors({ filter: 'all' })
      this.errors.push(...logged.map((message) => message.text()), ...thrown.map(String))
    }
  }
}
