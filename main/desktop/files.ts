/** The system's own ways to choose a file, and to open one. */

import { dialog, type OpenDialogOptions, shell } from 'electron'
import { FlotillaError } from '../../shared/errors.ts'
import type { Viewer } from './viewer.ts'

/** Null when the dialog was dismissed. */
export async function pick(viewer: Viewer, options: OpenDialogOptions): Promise<string | null> {
  const { filePaths } = await viewer.withDialog((window) => dialog.showOpenDialog(window, options))
  return filePaths[0] ?? null
}

export async function openPath(path: string): Promise<void> {
  const problem = await shell.openPath(path)
  if (problem) throw new FlotillaError('input', `${path} cannot be opened: ${problem}`)
}
