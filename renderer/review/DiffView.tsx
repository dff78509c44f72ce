import '../code/diff.css'
import './diff-view.css'
import { MessageSquarePlus } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from 'react'
import { Virtualizer, type VirtualizerHandle } from 'virtua'
import { SIGNS } from '../code/Diff.tsx'
import { type CodeLine, DiffCode, withBlocks } from '../code/DiffCode.tsx'
import { parseDiff } from '../code/parse-diff.ts'
import { ListBody } from '../ui/ListBody.tsx'
import { Comment } from './Comment.tsx'
import { isWritten, putComment, removeComments, useComments } from './comments.ts'
import { anchorOf, rowOfComment, rowsOf } from './diff-rows.ts'
import { useReview } from './review-store.ts'

const LINE_HEIGHT = 20
const PAGE = 20
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: PAGE,
  PageUp: -PAGE,
  End: 1e9,
  Home: -1e9,
}

interface Props {
  session: string
  path: string
  patch: string
  split: boolean
  /** The line of the new file that the cursor has come to. */
  onLine(line: number): void
}

/** One file's diff, with a cursor that picks the line to comment on. */
export function DiffView({ session, path, patch, split, onLine }: Props): ReactNode {
  const lines = useMemo(() => withBlocks(parseDiff(patch), path), [patch, path])
  const rows = useMemo(() => rowsOf(lines, split), [lines, split])
  const all = useComments(session)
  const editing = useReview((state) => state.editing)
  const comments = useMemo(
    () =>
      Map.groupBy(
        all.filter((comment) => comment.path === path),
        (comment) => rowOfComment(rows, comment),
      ),
    [all, path, rows],
  )
  // It is kept as a line, which a change of layout leaves the same.
  const [cursor, setCursor] = useState(() => ({
    index: lines.findIndex(({ kind }) => kind === 'added' || kind === 'removed'),
    side: 1,
  }))
  const scroller = useRef<HTMLDivElement>(null)
  const list = useRef<VirtualizerHandle>(null)
  const line = lines[cursor.index] ?? lines.at(-1) ?? null
  const at = useMemo(() => rows.findIndex(({ cells }) => cells.includes(line)), [rows, line])
  const cells = rows[at]?.cells ?? []
  const side = cells[cursor.side] === line ? cursor.side : cells.indexOf(line)

  function moveTo(row: number, wanted = cursor.side): void {
    const there = rows[row]?.cells ?? []
    const cell = there[wanted] ?? there.find(Boolean)
    if (cell) setCursor({ index: lines.indexOf(cell), side: wanted })
  }

  useEffect(() => onLine(line?.number ?? 1), [line, onLine])

  // The list of files keeps the focus while it is in view, so that its arrows go on working.
  useEffect(() => {
    const held = document.activeElement?.closest('.changes-list, .diff-head')
    if (!held?.checkVisibility()) scroller.current?.focus()
  }, [])

  function comment(on: CodeLine | null | undefined, row: number): void {
    if (!on?.number) return
    const anchor = anchorOf(on)
    const there = comments.get(row)?.find(({ removed }) => removed === anchor.removed)
    const chosen = there ?? { id: crypto.randomUUID(), path, ...anchor, text: '' }
    const blank = all.filter((each) => each !== there && !isWritten(each))
    if (blank.length > 0) removeComments(session, blank)
    putComment(session, chosen)
    useReview.setState({ editing: chosen.id })
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.metaKey || event.ctrlKey || event.altKey) return
    const step = STEPS[event.key]
    if (step !== undefined) {
      const row = Math.max(0, Math.min(rows.length - 1, at + step))
      moveTo(row)
      list.current?.scrollToIndex(row, { align: 'nearest' })
    } else if (event.key === 'ArrowLeft' || event.key === 'ArrowRight')
      moveTo(at, event.key === 'ArrowLeft' ? 0 : 1)
    else if (event.key === 'Enter' || event.key === 'c') {
      list.current?.scrollToIndex(at, { align: 'nearest' })
      comment(line, at)
    } else return
    event.preventDefault()
  }

  const edited = [...comments].find(([, each]) => each.some(({ id }) => id === editing))?.[0]
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset cannot be the list's scroller
    <div
      ref={scroller}
      className="diff-view"
      role="group"
      aria-label={`Changes to ${path}`}
      aria-description="The arrows move from line to line, and Enter comments on one."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it has a cursor that the keyboard moves
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <Virtualizer
        as={ListBody}
        ref={list}
        data={rows}
        scrollRef={scroller}
        itemSize={LINE_HEIGHT}
        bufferSize={400}
        keepMounted={edited === undefined ? undefined : [edited]}
      >
        {({ cells, oldNumber }, row) => (
          <div key={row}>
            <div className="diff-row">
              {cells.map((cell, index) => (
                <div
                  // biome-ignore lint/suspicious/noArrayIndexKey: the index is the side
                  key={index}
                  className="diff-line"
                  data-kind={cell?.kind ?? 'none'}
                  data-cursor={row === at && index === side}
                  onPointerDown={() => moveTo(row, cells.length === 1 ? cursor.side : index)}
                >
                  <span className="diff-number">{(split && index === 0 && oldNumber) || cell?.number}</span>
                  <span className="diff-sign">{cell && SIGNS[cell.kind]}</span>
                  {cell && cell.kind !== 'hunk' && <DiffCode line={cell} />}
                  {cell?.number && (
                    <button
                      type="button"
                      className="diff-comment"
                      aria-label={`Comment on ${cell.kind === 'removed' ? 'removed ' : ''}line ${cell.number}`}
                      tabIndex={-1}
                      onClick={() => comment(cell, row)}
                    >
                      <MessageSquarePlus size={13} />
                    </button>
                  )}
                </div>
              ))}
            </div>
            {comments.get(row)?.map((each) => (
              <Comment
                key={each.id}
                session={session}
                comment={each}
                onDone={() => scroller.current?.focus()}
              />
            ))}
          </div>
        )}
      </Virtualizer>
      <span className="spoken" aria-live="polite">
        {line?.number && `${line.kind === 'same' ? '' : line.kind} line ${line.number}: ${line.text}`}
      </span>
    </div>
  )
}
