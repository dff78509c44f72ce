import { app, BrowserWindow, dialog, type MessageBoxOptions, powerMonitor } from 'electron'
import { FAULT_TITLES } from '../../shared/store-problem.ts'
import { counted } from '../../shared/wording.ts'
import type { Fleet } from '../fleet/fleet.ts'
import { awakeFor } from './awake-for.ts'

/** Asks before a quit that would interrupt work, erase a scratch session or lose what is not saved. */
export class QuitGuard {
  readonly #fleet: Fleet
  #decided = false
  #asking = false

  constructor(fleet: Fleet) {
    this.#fleet = fleet
    app.on('before-quit', (event) => {
      if (this.#decided || this.losses().length === 0) {
        this.#decided = true
        return
      }
      event.preventDefault()
      void this.ask('Quit Flotilla?', ['Cancel'])
    })
    // Nobody is there to answer the system.
    powerMonitor.on('shutdown', () => this.quit())
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => this.quit())
  }

  /** Whether the app is on its way out. */
  get quitting(): boolean {
    return this.#decided
  }

  /** Says what a quit would lose, and quits if the user chooses that. Resolves with the button chosen. */
  async ask(message: string, others: string[], preface: string[] = []): Promise<string | undefined> {
    if (this.#asking) return undefined
    this.#asking = true
    const buttons = [...others, 'Quit']
    const options: MessageBoxOptions = {
      type: 'question',
      title: 'Flotilla',
      message,
      detail: [...preface, ...this.losses()].join('\n\n'),
      buttons,
      defaultId: 0,
      cancelId: buttons.indexOf('Cancel'),
      noLink: true,
    }
    const parent = BrowserWindow.getFocusedWindow()
    // The quick box would close under its own dialog.
    const asked =
      parent?.isAlwaysOnTop() === false
        ? dialog.showMessageBox(parent, options)
        : awakeFor(dialog.showMessageBox(options))
    const { response } = await asked.finally(() => {
      this.#asking = false
    })
    if (buttons[response] === 'Quit') this.quit()
    return buttons[response]
  }

  /** Quits with no further question. */
  quit(): void {
    this.#decided = true
    app.quit()
  }

  losses(): string[] {
    const { health } = this.#fleet.host.store
    health.retry()
    const rows = this.#fleet.rows()
    const busy = rows.filter((row) => row.busy).length
    const scratch = rows.filter((row) => row.scratch).length
    const losses: string[] = []
    if (busy > 0) {
      const working = busy === 1 ? '1 session is working' : `${busy} sessions are working`
      losses.push(
        `${working}. Quitting interrupts tasks and ends their commands. You can resume the tasks later.`,
      )
    }
    if (scratch > 0) losses.push(`Quitting erases ${counted(scratch, 'scratch session')}.`)
    if (health.refusal)
      losses.push(
        `${FAULT_TITLES[health.refusal.fault]}. Quitting loses what could not be saved, such as a prompt that you have typed.`,
      )
    return losses
  }
}
