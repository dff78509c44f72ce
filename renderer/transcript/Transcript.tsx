import { isFilesOnly } from '../../shared/transcript-rewinds.ts'
import './transcript.css'
import { ArrowDown } from 'lucide-react'
import { type ReactNode, useCallback, useEffect, useMemo, useRef } from 'react'
import { Virtualizer, type VirtualizerHandle } from 'virtua'
import { isRunning } from '../../shared/session-state.ts'
import { isUpkeep, type TranscriptItem } from '../../shared/transcript.ts'
import { TranscriptEnd } from '../reminders/TranscriptEnd.tsx'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { Activity } from './Activity.tsx'
import { onEdit } from './edits.ts'
import { Item } from './Item.tsx'
import { useFollow } from './use-follow.ts'
import { useJump } from './use-jump.ts'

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
  const shown = useMemo(() => (first === 0 ? items : items.slice(first)), [items, first])

  const scrollTo = useCallback(
    (index: number) => {
      release()
      list.current?.scrollToIndex(index - first, { align: 'start', offset: -HEADROOM })
    },
    [first, release],
  )

  // An earlier conversation opens at its end, above the line that was clicked. A jump into it scrolls by itself.
  useEffect(() => {
    if (showsEarlier && !useStore.getState().jump) list.current?.scrollToIndex(boundary, { align: 'end' })
  }, [showsEarlier, boundary])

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
      >
        <div ref={content} className="transcript-content">
          <Virtualizer
            ref={list}
            data={shown}
            scrollRef={scroller}
            itemSize={48}
            bufferSize={400}
            // The line that folds the earlier conversation moves when it is pressed, and keeps the focus.
            keepMounted={boundary < 0 ? undefined : [boundary - first]}
          >
            {(item, index) => {
              let after = index + 1
              while (
                isFilesOnly(shown[after]) ||
                (item.kind !== 'hook' && shown[after]?.kind === 'hook') ||
                (item.kind === 'outcome' && isUpkeep(shown[after]))
              )
                after++
              const next = shown[after]
              return (
                <Item
                  key={item.key}
                  session={session}
                  item={item}
                  tail={next ? null : running ? 'live' : 'ended'}
                  earlier={first + index < boundary}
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
