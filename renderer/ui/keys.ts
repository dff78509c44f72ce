import type { KeyboardEvent } from 'react'
import type { AppState } from '../../shared/pushes.ts'

export function isSendKey(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && !event.shiftKey
}

const MAC_KEYS: Record<string, string> = { CmdOrCtrl: '⌘', Shift: '⇧', Alt: '⌥', Up: '↑', Down: '↓' }
const OTHER_KEYS: Record<string, string> = { CmdOrCtrl: 'Ctrl', Up: '↑', Down: '↓' }

/** Writes an Electron accelerator as the platform does. */
export function formatAccelerator(platform: AppState['platform'], accelerator: string): string {
  const [names, joint] = platform === 'darwin' ? [MAC_KEYS, ''] : [OTHER_KEYS, '+']
  return accelerator
    .split('+')
    .map((key) => names[key] ?? key)
    .join(joint)
}

export function shortcut(platform: AppState['platform'], key: string): string {
  return formatAccelerator(platform, `CmdOrCtrl+${key}`)
}
