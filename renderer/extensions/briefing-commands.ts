import { Bookmark, ScrollText, WandSparkles } from 'lucide-react'
import type { CommandSpec } from '../commands/command.ts'
import { showSettings } from '../settings/pages.ts'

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
