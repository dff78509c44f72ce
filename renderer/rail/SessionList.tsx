import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
} from 'react'
import { flushSync } from 'react-dom'
import { Virtualizer, type VirtualizerHandle } from 'virtua'
import { runCommand } from '../commands/commands.ts'
import { railEntries } from '../rail-order/entries.ts'
import { entryAfterKey, isFocusable } from '../rail-order/moves.ts'
import { toggleFold } from '../store/actions.ts'
import { useApp, useStore } from '../store/store.ts'
import { ListBody } from '../ui/ListBody.tsx'
import { EntryView } from './EntryView.tsx'
import { type MenuPlace, RowMenu } from './RowMenu.tsx'
import { useHeld } from './use-held.ts'
import { useKeptFocus } from './use-kept-focus.ts'

/** One stop for Tab, however long the list is; the arrow keys move within it. */
export function SessionList(): ReactNode {
  const rows = useApp((app) => app.rows)
  const open = useStore((state) => state.open)
  const toggled = useStore((state) => state.toggledFolds)
  const renaming = useStore(({ renaming }) => (renaming?.place === 'rail' ? renaming.session : null))
  const [menu, setMenu] = useState<MenuPlace | null>(null)
  const { held, ...pointer } = useHeld(rows, menu !== null || renaming !== null)
  const entries = useMemo(() => railEntries(rows, { toggled, open, held }), [rows, toggled, open, held])
  const container = useRef<HTMLDivElement>(null)
  const list = useRef<VirtualizerHandle>(null)
  const [cursor, setCursor] = useState<string | null>(null)

  const indexOf = (key: string | null): number => entries.findIndex((entry) => entry.key === key)
  const tabStop =
    [renaming, cursor, open].map(indexOf).find((index) => index >= 0) ?? entries.findIndex(isFocusable)

  const reveal = useEffectEvent((key: string) =>
    list.current?.scrollToIndex(indexOf(key), { align: 'nearest' }),
  )
  // A new session can be opened before its row has arrived.
  const listed = indexOf(open) < 0 ? null : open
  useEffect(() => {
    setCursor(null)
    if (listed) reveal(listed)
  }, [listed])

  const { onEntryFocus, onBlur } = useKeptFocus(container, entries, focusEntry)

  function focusEntry(key: string): void {
    flushSync(() => setCursor(key))
    focusWhenShown(container.current)
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const { key, target } = event
    const entry = entries[tabStop]
    if (!entry || !(target instanceof HTMLButtonElement) || event.altKey || event.ctrlKey) return
    const session = entry.kind === 'session' ? entry.key : null
    const next = entryAfterKey(entries, tabStop, key)
    if (session && (key === 'Delete' || (key === 'Backspace' && event.metaKey))) {
      if (!event.repeat) runCommand('delete', session)
    } else if (event.metaKey) return
    else if (session && key === 'F2') runCommand('rename', session)
    else if (session && (key === 'ContextMenu' || (key === 'F10' && event.shiftKey))) {
      const { left, bottom } = target.getBoundingClientRect()
      setMenu({ session, x: left + 24, y: bottom })
    } else if (entry.fold && key === (entry.fold.folded ? 'ArrowRight' : 'ArrowLeft')) toggleFold(entry.key)
    else if (next) {
      list.current?.scrollToIndex(indexOf(next.key), { align: 'nearest' })
      focusEntry(next.key)
    } else return
    event.preventDefault()
  }

  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the events come from the buttons inside */}
      <div ref={container} className="rail-list" onKeyDown={onKeyDown} onBlur={onBlur} {...pointer}>
        <Virtualizer
          as={ListBody}
          ref={list}
          data={entries}
          itemSize={28}
          keepMounted={tabStop < 0 ? [] : [tabStop]}
        >
          {(entry, index) => (
            <EntryView
              key={entry.key}
              entry={entry}
              current={entry.key === open}
              renaming={entry.key === renaming}
              menuOpen={entry.key === menu?.session}
              tabIndex={index === tabStop ? 0 : -1}
              onFocus={() => {
                onEntryFocus(entry.key)
                setCursor(entry.key)
              }}
              onMenu={(at) => setMenu({ ...at, session: entry.key })}
              onRenamed={() => focusEntry(entry.key)}
            />
          )}
        </Virtualizer>
      </div>
      <RowMenu at={menu} onClose={() => setMenu(null)} returnFocus={focusEntry} />
    </>
  )
}

/** The list hides a row until it has measured it, and a hidden row cannot take the focus. */
function focusWhenShown(container: HTMLElement | null, framesLeft = 10): void {
  const target = container?.querySelector<HTMLElement>('[tabindex="0"]')
  target?.focus({ preventScroll: true })
  if (target && document.activeElement !== target && framesLeft > 0)
    requestAnimationFrame(() => focusWhenShown(container, framesLeft - 1))
}
