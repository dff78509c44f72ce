import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { app, dialog } from 'electron'
import log from 'electron-log/main'
import { messageOf } from '../shared/errors.ts'
import { lockDown } from './desktop/lock-down.ts'
import { startApp } from './desktop/start-app.ts'
import { traceOfError } from './log-text.ts'
import { resolveDataDir } from './settings/data-dir.ts'

function refuseToStart(error: unknown): void {
  console.error(`flotilla: ${messageOf(error)}`)
  dialog.showErrorBox('Flotilla cannot start', messageOf(error))
  app.exit(1)
}

lockDown()
try {
  const flag = parseArgs({
    options: { 'data-dir': { type: 'string' } },
    strict: false,
    args: process.argv.slice(1),
  }).values['data-dir']
  const dataDir = resolveDataDir(typeof flag === 'string' ? flag : undefined)
  mkdirSync(dataDir, { recursive: true, mode: 0o700 })
  // The instance lock lives here, so there is one instance for each data folder.
  app.setPath('userData', join(dataDir, 'chromium'))
  log.transports.file.resolvePathFn = () => join(dataDir, 'logs', 'main.log')
  log.transports.file.transforms.unshift(({ data }) =>
    data.map((item) => (item instanceof Error ? traceOfError(item) : item)),
  )
  log.transports.console.level = 'warn'
  log.errorHandler.startCatching({ showDialog: false })
  // Wayland grants global shortcuts only through its portal.
  if (process.env.WAYLAND_DISPLAY && !app.commandLine.hasSwitch('enable-features'))
    app.commandLine.appendSwitch('enable-features', 'GlobalShortcutsPortal')

  if (app.requestSingleInstanceLock())
    app
      .whenReady()
      .then(() => startApp(dataDir))
      .catch(refuseToStart)
  else app.exit(0)
} catch (error) {
  refuseToStart(error)
}
