import { DropdownMenu } from 'radix-ui'
import { Fragment, type ReactNode, useRef, useState } from 'react'
import { availableCommands, type CommandId, runCommand } from './commands.ts'

const SECTIONS: CommandId[][] = [
  ['stop', 'mark-seen'],
  ['rename', 'pin', 'reminders', 'open-window', 'project'],
  ['fresh-start', 'fork'],
  ['export-markdown', 'export-json'],
  ['archive', 'delete'],
]

const PLACES = { below: { side: 'bottom', align: 'end' }, beside: { side: 'right', align: 'start' } } as const

interface Props {
  session: string
  /** The trigger. */
  children: ReactNode
  /** Below a button, or beside a point, where it can slide up to fit a low window. */
  place: keyof typeof PLACES
  open?: boolean
  onOpenChange?(open: boolean): void
  returnFocus(): void
}

/** A session's commands, for its row and its header. */
export function SessionMenu({ session, children, place, returnFocus, ...root }: Props): ReactNode {
  const chosen = useRef<CommandId | null>(null)

  /** The command runs only now, so that the closing menu cannot take the focus from what it opens. */
  function onClosed(event: Event): void {
    event.preventDefault()
    const id = chosen.current
    chosen.current = null
    if (id || document.activeElement === document.body) returnFocus()
    if (id) runCommand(id, session)
  }

  return (
    // A modal menu would inject a style element, which the CSP refuses.
    <DropdownMenu.Root modal={false} {...root}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="menu menu-compact"
          {...PLACES[place]}
          sideOffset={4}
          collisionPadding={8}
          loop
          onCloseAutoFocus={onClosed}
        >
          <Items
            key={session}
            session={session}
            onChoose={(id) => {
              chosen.current = id
            }}
          />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  )
}

function Items({ session, onChoose }: { session: string; onChoose(id: CommandId): void }): ReactNode {
  // Fixed on opening: a task that ends must not move Delete under the pointer.
  const [commands] = useState(() => availableCommands(session))
  return SECTIONS.map((ids) => ids.flatMap((id) => commands.filter((command) => command.id === id)))
    .filter((section) => section.length > 0)
    .map((section, index) => (
      <Fragment key={section[0]?.id}>
        {index > 0 && <DropdownMenu.Separator className="menu-separator" />}
        {section.map(({ id, label, icon: Icon, shortcut }) => (
          <DropdownMenu.Item key={id} className="menu-item" textValue={label} onSelect={() => onChoose(id)}>
            <Icon size={14} />
            <span className="grow">{label}</span>
            <span className="hint" aria-hidden>
              {shortcut}
            </span>
          </DropdownMenu.Item>
        ))}
      </Fragment>
    ))
}
