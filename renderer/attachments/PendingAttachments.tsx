import { Paperclip, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Spinner } from '../ui/Spinner.tsx'
import { Attachments } from './Attachments.tsx'
import { dismissRefusals, pickAttachments, removeAttachment, useTray } from './pending.ts'

/** What will go with the next prompt, what is on its way, and what was refused. */
export function PendingAttachments({
  session,
  size = 'medium',
}: {
  session: string | null
  size?: 'small' | 'medium'
}): ReactNode {
  const { attachments, arriving, refusals } = useTray(session)
  const [first] = arriving
  if (attachments.length + arriving.length + refusals.length === 0) return null
  return (
    <div className="pending-attachments">
      <Attachments
        session={session}
        attachments={attachments}
        size={size}
        onRemove={(id) => removeAttachment(session, id)}
      >
        {first && (
          <li>
            <div className="attachment-chip" role="status">
              <Spinner />
              <span className="truncate">{first.name}</span>
              <span className="hint truncate">
                {arriving.length > 1 ? `Checking, then ${arriving.length - 1} more…` : 'Checking…'}
              </span>
            </div>
          </li>
        )}
      </Attachments>
      {refusals.length > 0 && (
        <div className="attachment-refusals">
          <ErrorText error={refusals.join('\n')} />
          <IconButton label="Dismiss" icon={X} onClick={() => dismissRefusals(session)} />
        </div>
      )}
    </div>
  )
}

export function AttachButton({ session }: { session: string | null }): ReactNode {
  return (
    <IconButton
      label="Attach files"
      title="Attach images or documents. You can also drop or paste them."
      icon={Paperclip}
      onClick={() => pickAttachments(session)}
    />
  )
}
