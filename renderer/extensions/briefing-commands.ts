import { Bookmark, ScrollText, WandSparkles } from 'lucide-react'
import { showSettings } from '../store/dialog-pages.ts'
import type { CommandSpec } from '../ui/command.ts'

export const BRIEFING_COMMANDS: CommandSpec[] = [
  {
    id: 'instructions',
    label: 'Instructions',
    icon: ScrollText,
    slash: 'instructions',
    run: () => showSettings('Instructions'),
  },
  { id: 'skills', label: 'Skills', icon: WandSparkles, slash: 'skills', run: () => showSettings('Skills') },
  { id: 'memory', label: 'Memory', icon: Bookmark, slash: 'memory', run: () => showSettings('Memory') },
]
