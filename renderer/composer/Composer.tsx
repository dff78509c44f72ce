import { AttachButton, PendingAttachments } from '../attachments/PendingAttachments.tsx'
import { allArrived, usePending } from '../attachments/pending.ts'
import './composer.css'
import { ArrowUp, CornerDownRight, NotebookPen, Square } from 'lucide-react'
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react'
import { availableCommands, type WindowCommand } from '../commands/commands.ts'
import { draftOf, editDraft, flushDrafts, removeSent, useDraft } from '../store/drafts.ts'
import { useApp, useStore } from '../store/store.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { shortcut } from '../ui/keys.ts'
import { STEER_HINT } from './Queue.tsx'
import { RecalledNote } from './RecalledNote.tsx'
import { SuggestionList } from './SuggestionList.tsx'
import { parseSlash } from './trigger.ts'
import { usePromptField } from './use-prompt-field.ts'

interface Props {
  /** Whose draft this is; null on the new-session screen. */
  session: string | null
  /** The folder whose files `@` completes. */
  project?: string | null
  placeholder: string
  sendLabel: string
  error: string | null
  /** Resolves to whether the prompt was accepted. Only then does its text leave the box. */
  onSend(text: string): Promise<boolean>
  /** The same for a steering prompt. Set while there is a task to steer. */
  onSteer?: (text: string) => Promise<boolean>
  /** The same for a note. Set where there is a session to add it to. */
  onNote?: (text: string) => Promise<boolean>
  /** Set while there is a task to stop. */
  onStop?: () => void
  /** Stands between the text and the menus. */
  tags?: ReactNode
  /** The menus under the text. */
  children: ReactNode
}

export function Composer(props: Props): ReactNode {
  const {
    session,
    project = null,
    placeholder,
    sendLabel,
    error,
    onSend,
    onSteer,
    onNote,
    onStop,
    children,
  } = props
  const platform = useApp((app) => app.platform)
  const box = useRef<HTMLTextAreaElement>(null)
  const sending = useRef(false)
  const draft = useDraft(session)
  const [refusal, setRefusal] = useState<string | null>(null)
  const { text, history, completion, listId, textarea } = usePromptField({
    box,
    session,
    project,
    draft: useMemo(
      () => ({ read: () => draftOf(session), write: (text) => editDraft(session, text) }),
      [session],
    ),
    draftText: draft,
    onSubmit: (modified) => void submit((modified && onSteer) || onSend),
    onCommand: runCommand,
    onEdit: () => setRefusal(null),
    onBlur: flushDrafts,
  })
  const wordless = text.trim() === ''
  const empty = !usePending(session) && wordless

  useEffect(() => {
    const focus = (): void => {
      if (!useStore.getState().dialog) box.current?.focus()
    }
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length)
    focus()
    return useStore.subscribe((now, before) => now.focusRequests !== before.focusRequests && focus())
  }, [])

  function clear(): void {
    if (history.recalled) {
      // Sending clears the stored draft, which was not what was sent.
      editDraft(session, draft)
      history.sent()
      flushDrafts()
    } else removeSent(session, text)
  }

  function runCommand(command: WindowCommand, argument?: string): void {
    if (argument && !command.argument) {
      setRefusal(`/${command.slash} takes nothing after it. To send this as a prompt, begin it with a space.`)
      return
    }
    clear()
    command.run(argument || undefined)
  }

  async function submit(deliver: Props['onSend']): Promise<void> {
    if (empty || sending.current) return
    box.current?.focus()
    const typed = parseSlash(text)
    const command = typed && availableCommands(session).find(({ slash }) => slash === typed.name)
    if (command) return runCommand(command, typed.argument)
    sending.current = true
    // A save that came after the prompt would bring the sent text back as a draft.
    flushDrafts()
    if ((await allArrived(session)) && (await deliver(text))) clear()
    sending.current = false
  }

  return (
    <div className="composer">
      <PendingAttachments session={session} />
      <RecalledNote history={history} draft={draft} />
      <textarea {...textarea} placeholder={placeholder} />
      <SuggestionList id={listId} completion={completion} />
      <ErrorText error={refusal ?? completion.error ?? error} />
      {props.tags}
      <div className="composer-tools">
        {children}
        <span className="grow" />
        <AttachButton session={session} />
        {onNote && !wordless && (
          <IconButton
            label="Add as note"
            title="Add as note: background for the model that starts no task (/note)"
            icon={NotebookPen}
            onClick={() => submit(onNote)}
          />
        )}
        {onSteer && !empty && (
          <Button
            look="quiet"
            className="composer-steer"
            title={`${STEER_HINT} (${shortcut(platform, 'Enter')})`}
            onClick={() => submit(onSteer)}
          >
            <CornerDownRight size={14} /> Steer
          </Button>
        )}
        {onStop && (
          <Button
            title="Stop (Esc)"
            onClick={() => {
              onStop()
              box.current?.focus()
            }}
          >
            <Square size={10} fill="currentColor" /> Stop
          </Button>
        )}
        <IconButton
          look="primary"
          label={sendLabel}
          icon={ArrowUp}
          disabled={empty}
          onClick={() => submit(onSend)}
        />
      </div>
    </div>
  )
}
