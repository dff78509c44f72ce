/** Comments that have not been sent, by session. They are stored as they are typed. */
import { useEffect } from 'react'
import { create } from 'zustand'
import type { LineComment } from '../../shared/review.ts'
import { act } from '../store/actions.ts'
import { send } from '../store/bridge.ts'

const SAVE_DELAY_MS = 400
const NONE: LineComment[] = []

const useAll = create<Record<string, LineComment[]>>(() => ({}))
const due = new Set<string>()
let timer: ReturnType<typeof setTimeout> | undefined

export function useComments(session: string): LineComment[] {
  return useAll((all) => all[session] ?? NONE)
}

/** Reads them when the tab opens and when the window comes forward, since another window may have written some. */
export function useStoredComments(session: string): void {
  useEffect(() => {
    async function load(): Promise<void> {
      const before = useAll.getState()[session]
      const reply = await send({ type: 'review.comments', session })
      if (reply.ok && !due.has(session) && useAll.getState()[session] === before)
        useAll.setState({ [session]: reply.value })
    }
    void load()
    const listening = new AbortController()
    window.addEventListener('focus', load, listening)
    window.addEventListener('blur', flush, listening)
    window.addEventListener('pagehide', flush, listening)
    return () => {
      listening.abort()
      flush()
    }
  }, [session])
}

export function putComment(session: string, comment: LineComment): void {
  const comments = useAll.getState()[session] ?? NONE
  const index = comments.findIndex(({ id }) => id === comment.id)
  change(session, index < 0 ? [...comments, comment] : comments.with(index, comment))
}

export function removeComments(session: string, gone: readonly LineComment[]): void {
  const comments = useAll.getState()[session] ?? NONE
  change(
    session,
    comments.filter(({ id }) => !gone.some((comment) => comment.id === id)),
  )
  flush()
}

export function isWritten({ text }: LineComment): boolean {
  return text.trim() !== ''
}

function change(session: string, comments: LineComment[]): void {
  useAll.setState({ [session]: comments })
  due.add(session)
  timer ??= setTimeout(flush, SAVE_DELAY_MS)
}

function flush(): void {
  clearTimeout(timer)
  timer = undefined
  for (const session of due)
    void act({ type: 'review.save-comments', session, comments: useAll.getState()[session] ?? NONE })
  due.clear()
}
