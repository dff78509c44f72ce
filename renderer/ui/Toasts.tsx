import { X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { dismissNotice, undoNotice, useNotices } from '../store/notices.ts'
import { useStore } from '../store/store.ts'
import { Button, IconButton } from './Button.tsx'
import { ErrorText } from './ErrorText.tsx'

/** A dialog covers the window and holds the focus, so it shows them itself, less those from before it. */
export function Toasts({ inDialog = false }: { inDialog?: boolean }): ReactNode {
  const [earlier] = useState<unknown[]>(() =>
    inDialog ? [useStore.getState().toast, ...useNotices.getState().notices] : [],
  )
  const error = useStore(({ toast }) => (earlier.includes(toast) ? null : toast))
  const notices = useNotices((state) => state.notices).filter((notice) => !earlier.includes(notice))
  return (
    <div className="toasts" aria-live="polite">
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
