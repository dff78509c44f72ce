import {
  AppWindow,
  Archive,
  ArchiveRestore,
  CheckCheck,
  Download,
  Eraser,
  GitFork,
  Pencil,
  Pin,
  PinOff,
  RefreshCw,
  RotateCcw,
  Shield,
  Square,
  Trash2,
} from 'lucide-react'
import type { AppState } from '../../shared/pushes.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { MODES } from '../../shared/settings.ts'
import { reminderCommands } from '../reminders/commands.ts'
import { reviewCommands } from '../review/review-commands.ts'
import { act } from '../store/actions.ts'
import { treeOf } from '../store/family.ts'
import { useStore } from '../store/store.ts'
import type { CommandSpec } from '../ui/command.ts'
import { MODE_TEXT } from '../ui/mode-text.ts'
import { archive, chooseMode, exportSession, fork, remove, rename } from './session-actions.ts'

export function sessionCommands(row: SessionRow, app: AppState): CommandSpec[] {
  const { id: session } = row
  // A child stands under its parent, wherever that is.
  const isRoot = row.parent === null
  const hasMode = row.project !== null
  const tree = treeOf(app.rows, row)
  return [
    {
      id: 'stop',
      label: 'Stop task',
      icon: Square,
      slash: 'stop',
      keys: 'CmdOrCtrl+.',
      when: tree.some(({ inTask }) => inTask),
      run: () => void act({ type: 'task.stop', session }),
    },
    {
      id: 'mark-seen',
      label: 'Mark as seen',
      icon: CheckCheck,
      slash: 'seen',
      when: tree.some(({ mark }) => mark === 'failed' || mark === 'unseen'),
      run: () => void act({ type: 'session.mark-seen', session }),
    },
    {
      id: 'rename',
      label: 'Rename',
      icon: Pencil,
      slash: 'rename',
      argument: 'title',
      keys: 'F2',
      run: (title) => rename(session, title),
    },
    {
      id: 'pin',
      ...(row.pinned
        ? { label: 'Unpin', icon: PinOff, slash: 'unpin' }
        : { label: 'Pin', icon: Pin, slash: 'pin' }),
      when: isRoot && (row.pinned || !row.archived),
      run: () => void act({ type: 'session.pin', session, pinned: !row.pinned }),
    },
    {
      id: 'fresh-start',
      label: 'Fresh start',
      icon: RotateCcw,
      slash: 'fresh',
      keys: 'CmdOrCtrl+Shift+N',
      run: () => void act({ type: 'session.fresh-start', session }),
    },
    { id: 'fork', label: 'Fork', icon: GitFork, slash: 'fork', run: () => void fork(session) },
    {
      id: 'retry',
      label: 'Retry the last prompt',
      icon: RefreshCw,
      slash: 'retry',
      run: () => void act({ type: 'task.retry', session }),
    },
    ...reminderCommands(row),
    ...reviewCommands(row),
    {
      id: 'open-window',
      label: 'Open in its own window',
      icon: AppWindow,
      slash: 'window',
      keys: 'CmdOrCtrl+Shift+O',
      when: app.window.kind !== 'session' || app.window.session !== session,
      run: () => void act({ type: 'window.open', session }),
    },
    {
      id: 'export-markdown',
      label: 'Export as Markdown',
      icon: Download,
      slash: 'export',
      argument: 'markdown or json',
      run: (format) => void exportSession(session, format),
    },
    {
      id: 'export-json',
      label: 'Export as JSON',
      icon: Download,
      run: () => void exportSession(session, 'json'),
    },
    {
      id: 'mode',
      label: 'Change mode',
      icon: Shield,
      slash: 'mode',
      argument: MODES.join(', '),
      when: hasMode,
      run: (name) => chooseMode(session, name),
    },
    ...MODES.map(
      (mode): CommandSpec => ({
        id: `mode-${mode}`,
        label: `Mode: ${MODE_TEXT[mode].label}`,
        icon: Shield,
        when: hasMode && mode !== row.mode,
        run: () => chooseMode(session, mode),
      }),
    ),
    {
      id: 'archive',
      ...(row.archived
        ? { label: 'Unarchive', icon: ArchiveRestore, slash: 'unarchive' }
        : { label: 'Archive', icon: Archive, slash: 'archive' }),
      // An archive that the next quit erases would be a trap.
      when: isRoot && !row.scratch,
      run: () => void archive(row),
    },
    {
      id: 'delete',
      slash: 'delete',
      ...(row.scratch
        ? {
            label: 'Close and erase',
            icon: Eraser,
            run: () => useStore.setState({ dialog: 'erase', erasing: session }),
          }
        : { label: 'Delete', icon: Trash2, run: () => void remove(row) }),
    },
  ]
}
