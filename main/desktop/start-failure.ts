/** The dialogs of an app that cannot open its data folder. */
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { app, dialog, shell } from 'electron'
import { messageOf } from '../../shared/errors.ts'
import { FAULT_TITLES } from '../../shared/store-problem.ts'
import { madeRoom, StoreError } from '../store/faults.ts'
import { describeRepair, repairDatabase } from '../store/repair.ts'
import { awakeFor } from './awake-for.ts'

export const REPAIR_TERMS =
  'A repair sets the damaged file aside, and makes a new database of all that can be read of it and of the backup. It can take a minute.'

/** Calls `open` until it succeeds. Between tries the user is told why not, and may repair the database or quit. */
export async function withWaysOn<Value>(dataDir: string, open: () => Value): Promise<Value> {
  let repairing = false
  for (;;) {
    try {
      if (repairing) await repairAndTell(dataDir)
      return open()
    } catch (error) {
      if (!repairing && madeRoom(error, dataDir)) continue
      console.error(`flotilla: ${messageOf(error)}`)
      await app.whenReady()
      repairing = (await askForWayOn(dataDir, error)) === 'Repair'
    }
  }
}

export async function repairAndTell(dataDir: string): Promise<void> {
  const detail = describeRepair(repairDatabase(dataDir)).join('\n\n')
  const message = 'The database has been repaired'
  await awakeFor(
    dialog.showMessageBox({ type: 'info', title: 'Flotilla', message, detail, buttons: ['Continue'] }),
  )
}

/** It never resolves if the user quits. */
async function askForWayOn(dataDir: string, error: unknown): Promise<'Repair' | 'Try Again'> {
  const fault = error instanceof StoreError ? error.fault : null
  const way = fault === 'damaged' ? 'Repair' : 'Try Again'
  const buttons = [way, 'Show Folder', 'Quit']
  for (;;) {
    const { response } = await awakeFor(
      dialog.showMessageBox({
        type: 'error',
        title: 'Flotilla',
        message: fault ? FAULT_TITLES[fault] : 'Flotilla cannot start',
        detail:
          fault === 'damaged'
            ? `Flotilla cannot read its data in ${dataDir}.\n\n${REPAIR_TERMS}`
            : messageOf(error),
        buttons,
        defaultId: 0,
        cancelId: buttons.indexOf('Quit'),
        noLink: true,
      }),
    )
    if (buttons[response] === way) return way
    if (buttons[response] === 'Quit') return new Promise(() => app.exit(1))
    void shell.openPath(existsSync(dataDir) ? dataDir : dirname(dataDir))
  }
}
