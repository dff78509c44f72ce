import { dirname } from 'node:path'
import { dialog, shell } from 'electron'
import { damagedHolding, removeDatabase } from '../store/backups.ts'
import type { Viewer } from './viewer.ts'

/** Before the user's deletion: removes the damaged files that hold the sessions. False if the user would keep them. */
export async function removeDamagedCopies(viewer: Viewer, dataDir: string, ids: string[]): Promise<boolean> {
  const paths = damagedHolding(dataDir, ids)
  if (paths[0] === undefined) return true
  const buttons = ['Delete Both', 'Show Folder', 'Cancel']
  const { response } = await viewer.withDialog((window) =>
    dialog.showMessageBox(window, {
      type: 'warning',
      title: 'Flotilla',
      message: 'Delete the damaged database too?',
      detail: [
        'What you are deleting is also in the damaged database that a repair set aside, and cannot be cut out of it:',
        paths.join('\n'),
        'That is the only copy of anything that the repair could not read, and Undo does not bring it back. To keep it, move it out of its folder first.',
      ].join('\n\n'),
      buttons,
      defaultId: buttons.indexOf('Cancel'),
      cancelId: buttons.indexOf('Cancel'),
      noLink: true,
    }),
  )
  if (buttons[response] === 'Show Folder') void shell.openPath(dirname(paths[0]))
  if (buttons[response] !== 'Delete Both') return false
  for (const path of paths) removeDatabase(path)
  return true
}
