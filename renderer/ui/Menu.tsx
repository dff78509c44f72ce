import { Check, ChevronDown, type LucideIcon } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import type { ReactNode } from 'react'
import { Button } from './Button.tsx'

interface MenuProps extends Pick<DropdownMenu.DropdownMenuProps, 'open' | 'onOpenChange'> {
  /** What the menu chooses, such as "Mode". */
  name: string
  icon: LucideIcon
  /** The present choice, in words. */
  chosen: string
  children: ReactNode
}

export function Menu({ name, icon: Icon, chosen, children, ...root }: MenuProps): ReactNode {
  return (
    // A modal menu would inject a style element, which the CSP refuses.
    <DropdownMenu.Root modal={false} {...root}>
      <DropdownMenu.Trigger asChild>
        <Button look="quiet" aria-label={`${name}: ${chosen}`} title={`${name}: ${chosen}`}>
          <Icon size={14} />
          <span className="truncate">{chosen}</span>
          <ChevronDown size={12} />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align="start" sideOffset={4} collisionPadding={8}>
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  )
}

interface ChoiceProps {
  icon: LucideIcon
  label: string
  hint: string
  checked: boolean
  onSelect(): void
}

export function MenuChoice({ icon: Icon, label, hint, checked, onSelect }: ChoiceProps): ReactNode {
  return (
    <DropdownMenu.Item className="menu-item" role="menuitemradio" aria-checked={checked} onSelect={onSelect}>
      <Icon size={15} />
      <div className="grow">
        <div className="truncate">{label}</div>
        <div className="hint truncate">{hint}</div>
      </div>
      {checked && <Check size={14} />}
    </DropdownMenu.Item>
  )
}
