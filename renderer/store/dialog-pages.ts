/** Which page each paged dialog is on. Any feature can send the user to one. */

import { create } from 'zustand'
import { showDialog } from './actions.ts'
import { useStore } from './store.ts'

/** Settings opens on the page where it was left. */
export const useSettingsPage = create<{ page: string }>(() => ({ page: 'Model' }))

export function showSettings(page: string): void {
  useSettingsPage.setState({ page })
  showDialog('settings')
}

/** `sent`: the user was sent to this page to change something, so its first field takes the focus. */
export const useProjectPage = create<{ page: string; sent: boolean }>(() => ({ page: 'Limits', sent: false }))

/** With no page, it opens where it was left. */
export function showProjectSettings(project: string, page?: 'Sandbox' | 'Worktrees'): void {
  useProjectPage.setState(page ? { page, sent: true } : { sent: false })
  useStore.setState({ dialog: 'project', dialogProject: project })
}
