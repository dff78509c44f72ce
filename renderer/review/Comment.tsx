import { Pencil, Trash2 } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react'
import { type LineComment, MAX_COMMENT_CHARS } from '../../shared/review.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { isSendKey } from '../ui/keys.ts'
import { isWritten, putComment, removeComments } from './comments.ts'
import { useReview } from './review-store.ts'

interface Props {
  session: string
  comment: LineComment
  /** Gives the focus back to the diff. */
  onDone(): void
}

export function Comment({ session, comment, onDone }: Props): ReactNode {
  const editing = useReview((state) => state.editing === comment.id)
  const box = useRef<HTMLTextAreaElement>(null)
  const label = `Comment on ${comment.removed ? 'removed ' : ''}line ${comment.line}`

  useEffect(() => {
    if (!editing) return
    // The list hides a row until it has measured it, and a hidden box takes no focus.
    const frame = requestAnimationFrame(() => box.current?.focus())
    box.current?.focus()
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length)
    return () => cancelAnimationFrame(frame)
  }, [editing])

  function close(keep = isWritten(comment)): void {
    if (!keep) removeComments(session, [comment])
    useReview.setState({ editing: null })
    onDone()
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!isSendKey(event) && event.key !== 'Escape') return
    event.preventDefault()
    close()
  }

  if (!editing && !isWritten(comment)) return null
  return (
    <div className="comment" data-editing={editing}>
      {editing ? (
        <>
          <textarea
            ref={box}
            aria-label={label}
            placeholder="What should change here?"
            maxLength={MAX_COMMENT_CHARS}
            value={comment.text}
            onChange={(event) => putComment(session, { ...comment, text: event.target.value })}
            onKeyDown={onKeyDown}
          />
          <Button onClick={() => close()}>Done</Button>
        </>
      ) : (
        <>
          <p className="grow">
            <span className="spoken">{label}: </span>
            {comment.text}
          </p>
          <IconButton
            label="Edit comment"
            icon={Pencil}
            onClick={() => useReview.setState({ editing: comment.id })}
          />
          <IconButton label="Delete comment" icon={Trash2} onClick={() => close(false)} />
        </>
      )}
    </div>
  )
}
