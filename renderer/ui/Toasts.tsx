import { X } from 'lucide-react'
import { type ReactNode, useLayoutEffect, useState } from 'react'
import { create } from 'zustand'
import { dismissNotice, undoNotice, useNotices } from '../store/notices.ts'
import { useStore } from '../store/store.ts'
import { Button, IconButton } from './Button.tsx'
import { ErrorText } from './ErrorText.tsx'

const useCovered = create(() => false)

/** A dialog covers the window and holds the focus, so it shows them itself, less those from before it. */
export function Toasts({ inDialog = false }: { inDialog?: boolean }): ReactNode {
  const [earlier] = useState<unknown[]>(() =>
    inDialog ? [useStore.getState().toast, ...useNotices.getState().notices] : [],
  )
  const error = useStore(({ toast }) => (earlier.includes(toast) ? null : toast))
  const notices = useNotices((state) => state.notices).filter((notice) => !earlier.includes(notice))
  const covered = useCovered() && !inDialog

  useLayoutEffect(() => {
    if (!inDialog) return
    useCovered.setState(true)
    return () => useCovered.setState(false)
  }, [inDialog])

  return (
    <div className="toasts" aria-live="polite" data-covered={covered}>
      {error && (
        <div className="toast">
          <ErrorText error={error} />
          <IconButton label="Dismiss" icon={X} onClick={() => useStore.setState({ toast: null })} />
        </div>
      )}
      {notices.map((notice) => (
        <div key={notice.id} className="toast">
          <span className="truncate">{notice.text}</span>
          {notice.undo && (
            <Button look="quiet" className="toast-undo" onClick={() => undoNotice(notice)}>
              Undo
            </Button>
          )}
          <IconButton label="Dismiss" icon={X} onClick={() => dismissNotice(notice.id)} />
        </div>
      ))}
    </div>
  )
}
