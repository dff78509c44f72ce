import {
  ArrowDown,
  ArrowUp,
  BadgeCheck,
  BellRing,
  ChartColumn,
  Command,
  Cpu,
  PanelRight,
  Pause,
  Play,
  Plus,
  PowerOff,
  Search,
  Settings,
  ShieldCheck,
  Undo2,
} from 'lucide-react'
import type { AppState } from '../../shared/pushes.ts'
import { nextAttention } from '../rail-order/attention.ts'
import { railEntries } from '../rail-order/entries.ts'
import { neighbour } from '../rail-order/moves.ts'
import {
  act,
  openSession,
  showDialog,
  showInspector,
  showPalette,
  toggleInspector,
} from '../store/actions.ts'
import { showSettings } from '../store/dialog-pages.ts'
import { notify, undoNotice, useNotices } from '../store/notices.ts'
import { useStore } from '../store/store.ts'
import type { CommandSpec } from '../ui/command.ts'

export function appCommands(app: AppState): CommandSpec[] {
  const hasRail = app.window.kind === 'main'
  const undoable = useNotices.getState().notices.findLast(({ undo }) => undo)
  return [
    {
      id: 'undo',
      label: `Undo: ${undoable?.text}`,
      icon: Undo2,
      when: undoable !== undefined,
      run: () => undoable && undoNotice(undoable),
    },
    {
      id: 'new-session',
      label: 'New session',
      icon: Plus,
      slash: 'new',
      keys: 'CmdOrCtrl+N',
      run: () => openSession(null),
    },
    {
      id: 'next-attention',
      label: 'Next session that needs you',
      icon: BellRing,
      slash: 'next',
      keys: 'CmdOrCtrl+J',
      run: openNextAttention,
    },
    {
      id: 'search',
      label: 'Search all sessions',
      icon: Search,
      slash: 'search',
      argument: 'words',
      keys: 'CmdOrCtrl+Shift+F',
      run: (words) => showPalette('search', words),
    },
    {
      id: 'palette',
      label: 'Command palette',
      icon: Command,
      keys: 'CmdOrCtrl+K',
      run: () => (useStore.getState().dialog === 'palette' ? showDialog(null) : showPalette('palette')),
    },
    {
      id: 'pause',
      ...(app.paused
        ? { label: 'Resume all', icon: Play, slash: 'resume-all' }
        : { label: 'Pause all', icon: Pause, slash: 'pause-all' }),
      run: () => void act({ type: 'fleet.pause', paused: !app.paused }),
    },
    { id: 'model', label: 'Change model', icon: Cpu, slash: 'model', run: () => showDialog('models') },
    {
      id: 'unload-model',
      label: 'Unload model',
      icon: PowerOff,
      slash: 'unload',
      when: app.inMemory.length > 0,
      run: () => void act({ type: 'model.unload' }),
    },
    {
      id: 'settings',
      label: 'Settings',
      icon: Settings,
      slash: 'settings',
      keys: 'CmdOrCtrl+,',
      run: () => showDialog('settings'),
    },
    { id: 'rules', label: 'Rules', icon: ShieldCheck, slash: 'rules', run: () => showSettings('Rules') },
    {
      id: 'approvals',
      label: 'Approvals',
      icon: BadgeCheck,
      slash: 'approvals',
      run: () => showSettings('Approvals'),
    },
    {
      id: 'next-session',
      label: 'Next session',
      icon: ArrowDown,
      keys: 'CmdOrCtrl+Alt+Down',
      when: hasRail,
      run: () => step(1),
    },
    {
      id: 'previous-session',
      label: 'Previous session',
      icon: ArrowUp,
      keys: 'CmdOrCtrl+Alt+Up',
      when: hasRail,
      run: () => step(-1),
    },
    {
      id: 'toggle-inspector',
      label: 'Toggle inspector',
      icon: PanelRight,
      keys: 'CmdOrCtrl+I',
      run: toggleInspector,
    },
    {
      id: 'show-calls',
      label: 'Show calls',
      icon: ChartColumn,
      slash: 'calls',
      when: useStore.getState().open !== null,
      run: () => showInspector('calls'),
    },
  ]
}

function openNextAttention(): void {
  const { app, open } = useStore.getState()
  const rows = app?.rows ?? []
  const next = nextAttention(rows, open)
  if (next === null) notify('No session needs you.')
  else if (next === open) notify('No other session needs you.')
  else openSession(next)
}

function step(direction: 1 | -1): void {
  const { app, open, toggledFolds: toggled } = useStore.getState()
  const next = neighbour(railEntries(app?.rows ?? [], { toggled, open }), open, direction)
  if (next) openSession(next)
}
