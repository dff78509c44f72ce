import { isFilesOnly } from '../../shared/transcript-rewinds.ts'
import './transcript.css'
import { ArrowDown } from 'lucide-react'
import {
  type KeyboardEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
} from 'react'
import { Virtualizer, type VirtualizerHandle } from 'virtua'
import { isRunning } from '../../shared/session-state.ts'
import { isUpkeep, type TranscriptItem } from '../../shared/transcript.ts'
import { TranscriptEnd } from '../reminders/TranscriptEnd.tsx'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { ListBody } from '../ui/ListBody.tsx'
import { Activity } from './Activity.tsx'
import { onEdit } from './edits.ts'
import { Item } from './Item.tsx'
import { rowsOf } from './rows.ts'
import { useEarlier } from './use-earlier.ts'
import { useFollow } from './use-follow.ts'
import { TOP, useJump } from './use-jump.ts'

const NO_ITEMS: readonly TranscriptItem[] = []
/** Left above an item that is scrolled to, so that what led to it shows. */
const HEADROOM = 96

export function Transcript({ session }: { session: string }): ReactNode {
  const items = useStore(({ view }) => view?.items ?? NO_ITEMS)
  const running = useStore(({ view }) => view !== null && isRunning(view.state))
  const { scroller, content, away, follow, release } = useFollow()
  const list = useRef<VirtualizerHandle>(null)
  const boundary = useMemo(() => items.findLastIndex(({ kind }) => kind === 'fresh-start'), [items])
  const showsEarlier = useStore(({ unfolded }) => unfolded.has(items[boundary]?.key ?? ''))
  const first = showsEarlier ? 0 : Math.max(0, boundary)
  const rows = useMemo(() => items.slice(first).flatMap(rowsOf), [items, first])
  const boundaryRow = boundary < 0 ? -1 : rows.findIndex(({ item }) => item === items[boundary])
  const prepended = useEarlier({ scroller, away, wanted: boundary < 0 || showsEarlier })

  const scrollTo = useCallback(
    (key: string) => {
      release()
      const index = key === TOP ? 0 : rows.findLastIndex((row) => row.key === key)
      list.current?.scrollToIndex(index, { align: 'start', offset: -HEADROOM })
    },
    [rows, release],
  )

  // An earlier conversation opens at its end, above the line that was clicked. A jump into it scrolls by itself.
  const showBoundary = useEffectEvent(() => list.current?.scrollToIndex(boundaryRow, { align: 'end' }))
  useEffect(() => {
    if (showsEarlier && !useStore.getState().jump) showBoundary()
  }, [showsEarlier])

  const flash = useJump({ session, items, boundary, scrollTo })

  useEffect(
    () =>
      useStore.subscribe((now, before) => {
        if (now.followRequests !== before.followRequests) follow()
        // What the user unfolds should open downwards, not push its own row out of sight.
        if (now.unfolded.size > before.unfolded.size) release()
      }),
    [follow, release],
  )
  // A streaming reply must not carry off the prompt that is being edited.
  useEffect(() => onEdit(release), [release])

  /** The browser would go only to the top of what has been loaded. */
  function onKeyDown(event: KeyboardEvent): void {
    const toTop = event.key === 'Home' || (event.key === 'ArrowUp' && event.metaKey)
    if (!toTop || event.shiftKey || event.target instanceof HTMLTextAreaElement) return
    event.preventDefault()
    useStore.setState({ jump: { session, key: TOP } })
  }

  return (
    <div className="transcript">
      {/* Rows mount as they scroll into view, so a live region would read old ones out again. */}
      <div
        ref={scroller}
        className="transcript-scroller"
        role="log"
        aria-label="Transcript"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: only a focused box scrolls from the keyboard
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div ref={content} className="transcript-content">
          <Virtualizer
            as={ListBody}
            ref={list}
            data={rows}
            shift={prepended}
            scrollRef={scroller}
            itemSize={48}
            bufferSize={400}
            // The line that folds the earlier conversation moves when it is pressed, and keeps the focus.
            keepMounted={boundaryRow < 0 ? undefined : [boundaryRow]}
          >
            {(row, index) => {
              const { item } = row
              let after = index + 1
              while (
                isFilesOnly(rows[after]?.item) ||
                (item.kind !== 'hook' && rows[after]?.item?.kind === 'hook') ||
                (item.kind === 'outcome' && isUpkeep(rows[after]?.item))
              )
                after++
              const next = rows[after]?.item
              return (
                <Item
                  key={row.key}
                  session={session}
                  row={row}
                  tail={next ? null : running ? 'live' : 'ended'}
                  earlier={index < boundaryRow}
                  closing={next ? ['prompt', 'fresh-start', 'rewind'].includes(next.kind) : !running}
                  flash={item.key === flash}
                />
              )
            }}
          </Virtualizer>
          {running && <Activity />}
          {boundary === items.length - 1 && !running && (
            <p className="transcript-empty">
              {boundary < 0 ? 'Nothing here yet.' : 'This is a new conversation.'} Send a prompt to start a
              task.
            </p>
          )}
          <TranscriptEnd session={session} running={running} />
        </div>
      </div>
      {away && (
        <Button
          className="transcript-jump"
          onClick={() => {
            follow()
            scroller.current?.focus({ preventScroll: true })
          }}
        >
          <ArrowDown size={14} /> Jump to latest
        </Button>
      )}
    </div>
  )
}
