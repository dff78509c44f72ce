import { create } from 'zustand'
import type { AppState } from '../../shared/pushes.ts'
import type { Synced } from './pushes.ts'

export type DialogName =
  | 'limits'
  | 'usage'
  | 'settings'
  | 'models'
  | 'palette'
  | 'search'
  | 'undo'
  | 'erase'
  | 'image'
  | 'trust'
  | 'reminders'
  | 'project'
  | 'worktree'

export interface WindowState extends Synced {
  /** Why `app.sync` failed, if it did. */
  startError: string | null
  dialog: DialogName | null
  /** The folder whose settings the `project` dialog shows. */
  dialogProject: string
  /** What the palette opens with. */
  paletteQuery: string
  /** What the form of the `reminders` dialog opens with. */
  reminderPrompt: string
  /** The scratch session that the `erase` dialog asks about. */
  erasing: string | null
  renaming: { session: string; place: 'rail' | 'header' } | null
  /** The folder that the user chose on the new-session screen. */
  chosenProject: string | null
  /** The folder that the new-session screen shows, while it is open. */
  draftProject: string | null
  /** Whether the composer's menu of models is open. */
  modelMenuOpen: boolean
  inspector: boolean
  inspectorTab: 'status' | 'changes' | 'calls'
  /** Keys of the rail's entries whose fold is not as it is by default. */
  toggledFolds: ReadonlySet<string>
  /** Keys of the open session's unfolded items. They live here since items unmount as they scroll away. */
  unfolded: ReadonlySet<string>
  /** The transcript item to scroll to and flash, once its session is open. */
  jump: { session: string; key: string } | null
  /** The failure of a command that has no place of its own to show it. */
  toast: string | null
  /** Rises each time the composer should take the focus. */
  focusRequests: number
  /** Rises each time the transcript should return to its end. */
  followRequests: number
}

export const INSPECTOR_KEY = 'inspector'
export const FOLDS_KEY = 'folds'

export const useStore = create<WindowState>(() => ({
  app: null,
  open: null,
  view: null,
  startError: null,
  dialog: null,
  dialogProject: '',
  paletteQuery: '',
  reminderPrompt: '',
  erasing: null,
  renaming: null,
  chosenProject: null,
  draftProject: null,
  modelMenuOpen: false,
  inspector: localStorage.getItem(INSPECTOR_KEY) !== 'hidden',
  inspectorTab: 'status',
  toggledFolds: new Set(localStorage.getItem(FOLDS_KEY)?.split('\n')),
  unfolded: new Set(),
  jump: null,
  toast: null,
  focusRequests: 0,
  followRequests: 0,
}))

/** For components under `App`, which draws none of them before the state has arrived. */
export function useApp<Value>(select: (app: AppState) => Value): Value {
  return useStore(({ app }) => {
    if (!app) throw new Error('The app state has not arrived yet.')
    return select(app)
  })
}
