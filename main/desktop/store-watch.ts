import { spawn } from 'node:child_process'
import { app, dialog, shell } from 'electron'
import { messageOf } from '../../shared/errors.ts'
import type { Health } from '../store/health.ts'
import type { Handlers } from './ipc.ts'
import { AT_LOGIN } from './login-item.ts'
import type { QuitGuard } from './quit-guard.ts'
import { REPAIR_TERMS, repairAndTell } from './start-failure.ts'

export interface StoreWatch {
  commands: Pick<Handlers, 'store.retry' | 'store.repair' | 'store.show-folder'>
  /** Repairs the database and has the app started again, if the user has asked for that. */
  afterClose(): Promise<void>
}

/** The ways on from a disk that fills, or damage that shows, while the app runs. */
export function watchStore(health: Health, guard: QuitGuard, dataDir: string): StoreWatch {
  let repairDue = false
  // Space is freed in another program, so the user's return is the time to look.
  app.on('browser-window-focus', () => health.retry())
  return {
    commands: {
      'store.retry'() {
        health.retry()
        if (health.refusal) throw health.refusal
      },
      'store.show-folder': () => void shell.openPath(dataDir),
      async 'store.repair'(_command, viewer) {
        const { response } = await viewer.withDialog((window) =>
          dialog.showMessageBox(window, {
            type: 'question',
            title: 'Flotilla',
            message: 'Restart Flotilla to repair the database?',
            detail: [REPAIR_TERMS, ...guard.losses()].join('\n\n'),
            buttons: ['Restart and Repair', 'Cancel'],
            cancelId: 1,
            noLink: true,
          }),
        )
        repairDue = response === 0
        if (repairDue) guard.quit()
      },
    },
    async afterClose() {
      if (!repairDue) return
      await repairAndTell(dataDir).catch((error: unknown) =>
        dialog.showErrorBox('The database was not repaired', messageOf(error)),
      )
      relaunch()
    },
  }
}

function relaunch(): void {
  // With that flag, it would come back with no window.
  const args = process.argv.slice(1).filter((arg) => arg !== AT_LOGIN)
  if (process.platform !== 'linux') {
    app.relaunch({ args })
    return
  }
  // Electron's own way sets no_new_privs, which stops sudo and setuid sandboxes, and it dies with an AppImage's mount.
  const { APPIMAGE, APPDIR } = process.env
  const program = APPIMAGE && APPDIR && process.execPath.startsWith(APPDIR) ? APPIMAGE : process.execPath
  app.releaseSingleInstanceLock()
  spawn(program, args, { detached: true, stdio: 'ignore' }).unref()
}
