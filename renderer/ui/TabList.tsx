import { Tabs } from 'radix-ui'
import type { FocusEvent, ReactNode } from 'react'

export function TabList(props: Tabs.TabsListProps): ReactNode {
  return <Tabs.List {...props} onFocus={handOn} />
}

/** After a click on a tab, Radix takes the next Tab key for a click too, and leaves the focus on the list, unseen. */
function handOn({ target, currentTarget }: FocusEvent<HTMLElement>): void {
  if (target === currentTarget) currentTarget.querySelector<HTMLElement>('[aria-selected="true"]')?.focus()
}
