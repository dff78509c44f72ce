import { CircleHelp, MessageSquare } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { Virtualizer, type VirtualizerHandle } from 'virtua'
import type { ChangedFile, LineComment } from '../../shared/review.ts'
import { ListBody } from '../ui/ListBody.tsx'
import { FileIcon, FileName, LineCounts } from './FileName.tsx'
import { showFile } from './review-store.ts'

const ROW_HEIGHT = 28
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, End: 1e9, Home: -1e9 }

interface Props {
  files: ChangedFile[]
  /** The index of the file that is shown, or -1. */
  shown: number
  comments: LineComment[]
}

/** One stop for Tab, with the arrows moving within it. */
export function FileList({ files, shown, comments }: Props): ReactNode {
  const scroller = useRef<HTMLElement>(null)
  const list = useRef<VirtualizerHandle>(null)
  const [last, setLast] = useState(0)
  const [moved, setMoved] = useState<{ to: number } | null>(null)
  const stop = Math.min(shown < 0 ? last : shown, files.length - 1)

  useEffect(() => {
    if (shown < 0) return
    setLast(shown)
    list.current?.scrollToIndex(shown, { align: 'nearest' })
  }, [shown])

  useEffect(() => {
    if (moved === null) return
    list.current?.scrollToIndex(moved.to, { align: 'nearest' })
    const focus = (): void => scroller.current?.querySelector<HTMLElement>('[tabindex="0"]')?.focus()
    focus()
    // A row that has just been mounted is hidden until it is measured.
    const frame = requestAnimationFrame(() => requestAnimationFrame(focus))
    return () => cancelAnimationFrame(frame)
  }, [moved])

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key]
    if (step === undefined || event.metaKey || event.ctrlKey || event.altKey) return
    event.preventDefault()
    const to = Math.max(0, Math.min(files.length - 1, stop + step))
    if (shown >= 0) showFile(files[to]?.path ?? null)
    setLast(to)
    setMoved({ to })
  }

  return (
    <nav ref={scroller} className="changed-files" aria-label="Changed files">
      <Virtualizer
        as={ListBody}
        ref={list}
        data={files}
        scrollRef={scroller}
        itemSize={ROW_HEIGHT}
        keepMounted={[stop]}
      >
        {(file, index) => (
          <button
            key={file.path}
            type="button"
            className="changed-file"
            aria-current={index === shown}
            tabIndex={index === stop ? 0 : -1}
            onKeyDown={onKeyDown}
            onClick={() => showFile(file.path)}
          >
            <FileIcon status={file.status} />
            <FileName path={file.path} />
            {file.unsure && (
              <CircleHelp size={12} role="img" aria-label="may be somebody else’s" aria-hidden={false} />
            )}
            {comments.some(({ path }) => path === file.path) && (
              <MessageSquare size={12} role="img" aria-label="has comments" aria-hidden={false} />
            )}
            <LineCounts {...file} />
          </button>
        )}
      </Virtualizer>
    </nav>
  )
}
