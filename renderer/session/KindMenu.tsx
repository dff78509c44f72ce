import { Compass, Hammer, type LucideIcon, MessageCircle, Shapes } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Kind } from '../../shared/kinds.ts'
import { describeKind, kindLabel } from '../ui/kind-text.ts'
import { Menu, MenuChoice } from '../ui/Menu.tsx'

const ICONS = new Map<string, LucideIcon>([
  ['work', Hammer],
  ['explore', Compass],
  ['chat', MessageCircle],
])

interface Props {
  kind: string
  kinds: ReadonlyMap<string, Kind>
  onChange(kind: string): void
}

export function KindMenu({ kind, kinds, onChange }: Props): ReactNode {
  return (
    <Menu name="Kind" icon={ICONS.get(kind) ?? Shapes} chosen={kindLabel(kind)}>
      {[...kinds].map(([name, overlay]) => (
        <MenuChoice
          key={name}
          icon={ICONS.get(name) ?? Shapes}
          label={kindLabel(name)}
          hint={describeKind(overlay).replace(/\.$/, '')}
          checked={name === kind}
          onSelect={() => onChange(name)}
        />
      ))}
    </Menu>
  )
}
