import { FolderOpen, Info, LifeBuoy } from 'lucide-react'
import { act } from '../store/actions.ts'
import type { CommandSpec } from '../ui/command.ts'

export const HELP_COMMANDS: CommandSpec[] = [
  {
    id: 'help-diagnostics',
    label: 'Export diagnostics',
    icon: LifeBuoy,
    run: () => void act({ type: 'help.export-diagnostics' }),
  },
  {
    id: 'help-logs',
    label: 'Open logs folder',
    icon: FolderOpen,
    run: () => void act({ type: 'help.open', folder: 'logs' }),
  },
  {
    id: 'help-data',
    label: 'Open data folder',
    icon: FolderOpen,
    run: () => void act({ type: 'help.open', folder: 'data' }),
  },
  { id: 'help-about', label: 'About Flotilla', icon: Info, run: () => void act({ type: 'help.about' }) },
]
