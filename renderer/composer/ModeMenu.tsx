import { Eye, Hand, type LucideIcon, ShieldOff, Zap } from 'lucide-react'
import type { ReactNode } from 'react'
import { MODES, type Mode } from '../../shared/settings.ts'
import { Menu, MenuChoice } from '../ui/Menu.tsx'
import { MODE_TEXT } from '../ui/mode-text.ts'

const ICONS: Record<Mode, LucideIcon> = { plan: Eye, ask: Hand, auto: Zap, unrestricted: ShieldOff }

interface Props {
  mode: Mode
  /** For a child: its parent's mode, which it cannot pass. */
  ceiling?: Mode
  onChange(mode: Mode): void
}

export function ModeMenu({ mode, ceiling, onChange }: Props): ReactNode {
  const offered = ceiling ? MODES.slice(0, MODES.indexOf(ceiling) + 1) : MODES
  return (
    <Menu name="Mode" icon={ICONS[mode]} chosen={MODE_TEXT[mode].label}>
      {offered.map((choice) => (
        <MenuChoice
          key={choice}
          icon={ICONS[choice]}
          checked={choice === mode}
          onSelect={() => onChange(choice)}
          {...MODE_TEXT[choice]}
        />
      ))}
      {offered.length < MODES.length && (
        <p className="menu-note hint">A child never has more permission than its parent.</p>
      )}
    </Menu>
  )
}
