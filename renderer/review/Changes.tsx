import './review.css'
import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef } from 'react'
import { flushSync } from 'react-dom'
import { commentsPrompt, type LineComment } from '../../shared/review.ts'
import { act, focusComposer, followTranscript } from '../store/actions.ts'
import { draftOf, editDraft, flushDrafts } from '../store/drafts.ts'
import { notify } from '../store/notices.ts'
import { useStore } from '../store/store.ts'
import { useAnswer } from '../store/use-answer.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { plural } from '../ui/format.ts'
import { PageSpinner } from '../ui/Spinner.tsx'
import { WorktreeBar } from '../worktree/WorktreeBar.tsx'
import { isWritten, putComment, removeComments, useComments, useStoredComments } from './comments.ts'
import { FileList } from './FileList.tsx'
import { LineCounts } from './FileName.tsx'
import { FileView } from './FileView.tsx'
import { showFile, useReview } from './review-store.ts'
import { Unrecorded } from './Unrecorded.tsx'

/** The inspector's Changes tab. With a file open it covers the transcript. */
export function Changes({ session }: { session: string }): ReactNode {
  const counts = useStore(({ view }) => view?.facts.fileCounts)
  const stat = useStore(({ view }) => view?.state.changes)
  const asked = useStore(
    ({ view }) => view !== null && (view.state.ask !== null || view.childAsks.length > 0),
  )
  const reply = useAnswer({ type: 'review.changes', session }, counts)
  const path = useReview((state) => state.path)
  const comments = useComments(session).filter(isWritten)
  const root = useRef<HTMLDivElement>(null)
  const lastIndex = useRef(0)
  useStoredComments(session)

  const { files, gaps } = reply?.ok ? reply.value : { files: [], gaps: [] }
  const found = files.findIndex((each) => each.path === path)
  // A file that has been reverted gives its place to the next.
  const index = path === null || found >= 0 ? found : Math.min(lastIndex.current, files.length - 1)
  const file = files[index]
  const wide = file !== undefined

  useLayoutEffect(() => {
    useReview.setState({ wide })
    return () => useReview.setState({ wide: false })
  }, [wide])

  useEffect(() => {
    lastIndex.current = Math.max(0, index)
    if (reply && path !== null && path !== file?.path) showFile(file?.path ?? null)
  }, [reply, path, index, file])

  useEffect(() => {
    // The composer cannot take the focus while it is covered.
    const unsubscribe = useStore.subscribe((now, before) => {
      if (now.focusRequests === before.focusRequests || useReview.getState().path === null) return
      showFile(null)
      requestAnimationFrame(focusComposer)
    })
    return () => {
      unsubscribe()
      showFile(null)
    }
  }, [])

  function step(by: 1 | -1): void {
    showFile(files.at((index + by) % files.length)?.path ?? null)
  }

  function close(): void {
    flushSync(() => showFile(null))
    const focus = (): void => root.current?.querySelector<HTMLElement>('.changed-file[tabindex="0"]')?.focus()
    focus()
    requestAnimationFrame(focus)
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!file || event.defaultPrevented || event.target instanceof HTMLTextAreaElement) return
    if (event.key === '[' || event.key === ']') step(event.key === ']' ? 1 : -1)
    else if (event.key === 'Escape') close()
    else return
    // Left alone, Escape would also stop the task.
    event.preventDefault()
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the controls within it
    <div ref={root} className="changes" data-wide={wide} onKeyDown={onKeyDown}>
      <WorktreeBar session={session} />
      {file && asked && (
        <p className="changes-notice row" role="status">
          <span className="grow">This session is waiting for your answer.</span>
          <Button onClick={focusComposer}>Show</Button>
        </p>
      )}
      <div className="changes-body">
        <div className="changes-list">
          {reply === null && <PageSpinner label="Reading the changes" />}
          {reply?.ok === false && (
            <div className="changes-empty">
              <ErrorText error={reply.error.message} />
            </div>
          )}
          {reply?.ok && files.length === 0 && (
            <div className="changes-empty">
              <p>No changes</p>
              <p className="hint">
                Files that this session and its commands change show here, to review or revert.
              </p>
            </div>
          )}
          {files.length > 0 && (
            <>
              <h3 className="changes-total row">
                <span className="grow">{plural(files.length, 'file')}</span>
                {stat && <LineCounts {...stat} />}
              </h3>
              <FileList files={files} shown={index} comments={comments} />
            </>
          )}
          {reply?.ok && <Unrecorded gaps={gaps} />}
        </div>
        {file && (
          <FileView
            session={session}
            file={file}
            place={[index, files.length]}
            onStep={step}
            onClose={close}
          />
        )}
      </div>
      {comments.length > 0 && <CommentBar session={session} comments={comments} />}
    </div>
  )
}

function CommentBar({ session, comments }: { session: string; comments: LineComment[] }): ReactNode {
  const sending = useRef(false)

  async function send(): Promise<void> {
    if (sending.current) return
    sending.current = true
    const sent = await act({ type: 'prompt.send', session, text: commentsPrompt(comments) })
    sending.current = false
    if (!sent) return
    // Sending clears the stored draft, which was not what was sent.
    editDraft(session, draftOf(session))
    flushDrafts()
    removeComments(session, comments)
    followTranscript()
    focusComposer()
  }

  function discard(): void {
    removeComments(session, comments)
    notify(`Discarded ${plural(comments.length, 'comment')}`, {
      undo() {
        for (const comment of comments) putComment(session, comment)
      },
    })
  }

  return (
    <div className="comment-bar">
      <Button look="quiet" aria-label="Discard comments" onClick={discard}>
        Discard
      </Button>
      <Button look="primary" onClick={send}>
        Send {plural(comments.length, 'comment')}
      </Button>
    </div>
  )
}
