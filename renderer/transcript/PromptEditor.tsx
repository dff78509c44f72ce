import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef } from 'react'
import type { Attachment } from '../../shared/attachments.ts'
import { isRunning } from '../../shared/session-state.ts'
import { Attachments } from '../attachments/Attachments.tsx'
import { focusComposer, followTranscript } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { isSendKey } from '../ui/keys.ts'
import { setEdit } from './edits.ts'

interface Props {
  session: string
  messageId: string
  text: string
  /** They go with the new wording too. */
  attachments: Attachment[] | undefined
  /** False when it has only scrolled back into view. */
  takesFocus: boolean
}

export function PromptEditor({ session, messageId, text, attachments, takesFocus }: Props): ReactNode {
  const hint = useId()
  const box = useRef<HTMLTextAreaElement>(null)
  const running = useStore(({ view }) => view !== null && isRunning(view.state))
  const { run, pending, error } = useCommand()
  const ready = !pending && (text.trim() !== '' || attachments !== undefined)

  useEffect(() => {
    if (!takesFocus) return
    box.current?.focus()
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length)
  }, [takesFocus])

  function close(): void {
    setEdit(messageId, null)
    focusComposer()
  }

  async function send(): Promise<void> {
    if (!ready || !(await run({ type: 'message.edit', session, messageId, text })).ok) return
    close()
    followTranscript()
  }

  function closeOnEscape(event: KeyboardEvent): void {
    if (event.key !== 'Escape') return
    // Left alone, the key would also stop the task.
    event.preventDefault()
    close()
  }

  return (
    <fieldset className="prompt-editor" aria-label="Editing" onKeyDown={closeOnEscape}>
      <Attachments session={session} attachments={attachments} size="medium" />
      <textarea
        ref={box}
        aria-label="New wording"
        aria-describedby={hint}
        value={text}
        onChange={(event) => setEdit(messageId, event.target.value)}
        onKeyDown={(event) => {
          if (!isSendKey(event)) return
          event.preventDefault()
          void send()
        }}
      />
      <ErrorText error={error} />
      <div className="row">
        <p className="hint grow" id={hint}>
          {running ? 'The task stops, and later' : 'Later'} messages leave the conversation. Files are not
          reverted: Rewind does that.
        </p>
        <Button onClick={close}>Cancel</Button>
        <Button look="primary" disabled={!ready} onClick={send}>
          Send edit
        </Button>
      </div>
    </fieldset>
  )
}
