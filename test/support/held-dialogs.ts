/** Loaded into Electron before the app. Each native message box waits for the test's answer, from the very first. */
import { createRequire } from 'node:module'
import type { MessageBoxOptions } from 'electron'

declare global {
  var heldDialog: { text: string; buttons: string[]; answer(button: string): void } | null
  /** What the app has had the system open. */
  var openedPaths: string[]
}

const { dialog, shell }: typeof import('electron') = createRequire(import.meta.url)('electron')
globalThis.heldDialog = null
globalThis.openedPaths = []

dialog.showMessageBox = (...args: unknown[]) =>
  new Promise((resolve) => {
    const { message, detail, buttons = [] } = args.at(-1) as MessageBoxOptions
    const answer = (button: string): void => {
      globalThis.heldDialog = null
      // Not inside the test's call, which may have interrupted the app's own code.
      setTimeout(resolve, 0, { response: buttons.indexOf(button), checkboxChecked: false })
    }
    globalThis.heldDialog = { text: `${message}\n${detail}`, buttons, answer }
  })
shell.openPath = async (path) => {
  globalThis.openedPaths.push(path)
  return ''
}
