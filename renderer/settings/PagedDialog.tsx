import './settings.css'
import type { LucideIcon } from 'lucide-react'
import { Tabs } from 'radix-ui'
import { Fragment, type ReactNode } from 'react'
import { Modal } from '../ui/Modal.tsx'
import { TabList } from '../ui/TabList.tsx'

interface Props<Page> {
  title: string
  footer: ReactNode
  pages: readonly Page[]
  /** The name of the page that is open. */
  page: string
  onTurn(page: string): void
  children(page: Page): ReactNode
}

/** In a zoomed window the list scrolls, and a command may open any page of it. */
function keepInView(tab: HTMLElement | null): void {
  tab?.scrollIntoView({ block: 'nearest' })
}

/** A dialog of settings, with the list of its pages at the side. */
export function PagedDialog<Page extends { name: string; icon: LucideIcon; group?: string }>(
  props: Props<Page>,
): ReactNode {
  const { title, footer, pages, page, onTurn, children } = props

  /** A field saves when it loses the focus, and gets no blur event once its page is unmounted. */
  function turnTo(name: string): void {
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur()
    onTurn(name)
  }

  return (
    <Modal title={title} className="settings-dialog">
      {/* A value becomes part of an element's id, which may hold no space. */}
      <Tabs.Root
        className="settings-pages"
        orientation="vertical"
        value={encodeURIComponent(page)}
        onValueChange={(value) => turnTo(decodeURIComponent(value))}
      >
        <TabList className="settings-nav" aria-label="Pages">
          {pages.map(({ name, icon: Icon, group }, index) => (
            <Fragment key={name}>
              {group !== pages[index - 1]?.group && (
                <p className="settings-group" aria-hidden>
                  {group}
                </p>
              )}
              <Tabs.Trigger ref={name === page ? keepInView : undefined} value={encodeURIComponent(name)}>
                <Icon size={15} />
                {name}
              </Tabs.Trigger>
            </Fragment>
          ))}
        </TabList>
        {pages.map((each) => (
          <Tabs.Content
            key={each.name}
            value={encodeURIComponent(each.name)}
            className="settings settings-page"
          >
            {children(each)}
          </Tabs.Content>
        ))}
        <div className="dialog-foot row">{footer}</div>
      </Tabs.Root>
    </Modal>
  )
}
