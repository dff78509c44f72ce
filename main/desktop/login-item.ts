import { rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import { app, dialog } from 'electron'
import { messageOf } from '../../shared/errors.ts'
import type { Store } from '../store/store.ts'
import { writeAtomic } from '../workspace/atomic-write.ts'

const KEY = 'login-item'
export const AT_LOGIN = '--at-login'

export function startedAtLogin(): boolean {
  // A macOS login item takes no arguments.
  return process.platform === 'darwin'
    ? app.getLoginItemSettings().wasOpenedAtLogin
    : process.argv.includes(AT_LOGIN)
}

/** The system's entry that starts the app at login. A data folder that never asked for one leaves the system alone. */
export class LoginItem {
  readonly #store: Store
  readonly #dataDir: string
  #on = false
  #writes = Promise.resolve()

  constructor(store: Store, dataDir: string) {
    this.#store = store
    this.#dataDir = dataDir
  }

  /** The entry is written again at each start, since the app may have moved. */
  set(on: boolean): void {
    if (on ? this.#on : this.#store.recall(KEY) !== 'on') return
    this.#on = on
    this.#store.remember(KEY, on ? 'on' : 'off')
    this.#writes = this.#writes
      .then(() => this.#write(on))
      .catch((error: unknown) => {
        const message = `Start at login could not be turned ${on ? 'on' : 'off'}`
        void dialog.showMessageBox({ type: 'error', message, detail: messageOf(error) })
      })
  }

  async #write(on: boolean): Promise<void> {
    const args = [
      ...(app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : []),
      ...(app.isPackaged ? [] : [app.getAppPath()]),
      `--data-dir=${this.#dataDir}`,
      AT_LOGIN,
    ]
    if (process.platform !== 'linux')
      return app.setLoginItemSettings({ openAtLogin: on, args: args.map((arg) => `"${arg}"`) })
    const { XDG_CONFIG_HOME, APPIMAGE } = process.env
    const config =
      XDG_CONFIG_HOME && isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(homedir(), '.config')
    const path = join(config, 'autostart', 'flotilla-desktop.desktop')
    if (on) await writeAtomic(path, autostartEntry([APPIMAGE ?? process.execPath, ...args]))
    else await rm(path, { force: true })
  }
}

function autostartEntry(command: string[]): string {
  // The specification escapes twice: within the quotes, and again as a string value.
  const quoted = (word: string): string =>
    `"${word.replace(/["`$\\]/g, '\\$&')}"`
      .replaceAll('\\', '\\\\')
      .replaceAll('\n', '\\n')
      .replaceAll('%', '%%')
  const exec = command.map(quoted).join(' ')
  return `[Desktop Entry]\nType=Application\nName=Flotilla\nIcon=flotilla-desktop\nExec=${exec}\n`
}
