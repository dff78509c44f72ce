import { AlarmClock, History, Pencil } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { withoutDirections } from '../../shared/hidden-characters.ts'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { Attachments } from '../attachments/Attachments.tsx'
import { askToUndo } from '../review/take-back.ts'
import { toggleItem } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { useIsApi } from '../store/use-api.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { formatInstant } from '../ui/instants.ts'
import { Actions, ForkButton } from './Actions.tsx'
import { setEdit, useEdit } from './edits.ts'
import { PromptEditor } from './PromptEditor.tsx'

const FOLDED_CHARS = 1500
const FOLDED_LINES = 16

interface Props {
  session: string
  item: Extract<TranscriptItem, { kind: 'prompt' }>
  editable: boolean
}

export function Prompt({
  session,
  item: { key, messageId, text, at, reminder, attachments },
  editable: current,
}: Props): ReactNode {
  const open = useStore((state) => state.unfolded.has(key))
  const isApi = useIsApi(session)
  const editable = current && !isApi
  const edited = useEdit(messageId)
  const [clicked, setClicked] = useState(false)
  if (editable && edited !== undefined)
    return (
      <PromptEditor
        session={session}
        messageId={messageId}
        text={edited}
        attachments={attachments}
        takesFocus={clicked}
      />
    )

  function edit(): void {
    setClicked(true)
    setEdit(messageId, text)
  }

  const whole = withoutDirections(text.trimEnd())
  const start = whole.slice(0, FOLDED_CHARS).split('\n', FOLDED_LINES).join('\n')
  const long = start.length < whole.length
  return (
    <>
      <article
        className="prompt"
        aria-label={reminder ? 'Reminder' : isApi ? 'Client' : 'You'}
        title={formatInstant(at)}
      >
        {reminder && (
          <div className="card-label hint">
            <AlarmClock size={12} /> {reminder === 'user' ? 'Your reminder' : 'The agent’s reminder'}
          </div>
        )}
        <Attachments session={session} attachments={attachments} size="large" />
        {whole && <p>{long && !open ? `${start}…` : whole}</p>}
        {long && (
          <Button look="quiet" aria-expanded={open} onClick={() => toggleItem(key)}>
            {open ? 'Show less' : 'Show the whole prompt'}
          </Button>
        )}
      </article>
      <Actions place="corner">
        <CopyButton label="Copy prompt" text={text} />
        {editable && <IconButton label="Edit prompt" icon={Pencil} onClick={edit} />}
        {editable && (
          <IconButton
            label="Rewind to before this prompt"
            icon={History}
            onClick={() => askToUndo(session, { kind: 'prompt', messageId })}
          />
        )}
        <ForkButton session={session} messageId={messageId} />
      </Actions>
    </>
  )
}
