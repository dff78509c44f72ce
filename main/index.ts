import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { app, dialog } from 'electron'
import log from 'electron-log/main'
import { messageOf } from '../shared/errors.ts'
import { traceOfError } from './base/log-text.ts'
import { lockDown } from './desktop/lock-down.ts'
import { keepHeapsSmall } from './desktop/small-heaps.ts'
import { startApp } from './desktop/start-app.ts'
import { withWaysOn } from './desktop/start-failure.ts'
import { resolveDataDir } from './settings/data-dir.ts'
import { folderFault, writeFault } from './store/faults.ts'
import { currentOwner } from './store/owner.ts'

function refuseToStart(error: unknown): void {
  console.error(`flotilla: ${messageOf(error)}`)
  dialog.showErrorBox('Flotilla cannot start', messageOf(error))
  app.exit(1)
}

/** Chromium also answers no when it cannot write its lock, and the app would then end without a word. */
function isFirstInstance(dataDir: string): boolean {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
  } catch (error) {
    throw writeFault(error, dataDir)
  }
  if (app.requestSingleInstanceLock()) return true
  const fault = currentOwner(dataDir) === null && folderFault(dataDir)
  if (fault) throw fault
  return false
}

lockDown()
keepHeapsSmall()
try {
  const flag = parseArgs({
    options: { 'data-dir': { type: 'string' } },
    strict: false,
    args: process.argv.slice(1),
  }).values['data-dir']
  const dataDir = resolveDataDir(typeof flag === 'string' ? flag : undefined)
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

  withWaysOn(dataDir, () => isFirstInstance(dataDir))
    .then((first) => (first ? app.whenReady().then(() => startApp(dataDir)) : app.exit(0)))
    .catch(refuseToStart)
} catch (error) {
  refuseToStart(error)
}
