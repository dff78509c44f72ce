import '../ui/output.css'
import type { Scope } from '../../shared/approvals.ts'
import { ScopeChoice } from './ScopeChoice.tsx'
import './ask.css'
import { ArrowRight } from 'lucide-react'
import { type MouseEvent, type ReactNode, useState } from 'react'
import {
  type ApprovalRequest,
  type Ask,
  type AskAnswer,
  MAX_REASON_CHARS,
  MAX_REPLY_CHARS,
  type QuestionRequest,
} from '../../shared/asks.ts'
import { Diff, DiffStat } from '../code/Diff.tsx'
import { focusComposer, openSession } from '../store/actions.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { revealHidden } from '../ui/format.ts'
import { isSendKey } from '../ui/keys.ts'
import { MarkIcon } from '../ui/MarkIcon.tsx'
import { ScrollBox } from '../ui/ScrollBox.tsx'

interface CardProps {
  /** The session that asks. */
  session: string
  ask: Ask
  /** That session's title, when it is a descendant of the open one. */
  child?: string
  /** A hidden card keeps what was typed into it. */
  hidden: boolean
}

/** Never takes the focus: a key meant for the composer must not answer it. */
export function AskCard({ session, ask, child, hidden }: CardProps): ReactNode {
  const title = useApp((app) => app.rows.find(({ id }) => id === session)?.title) ?? child
  const hasParent = useApp((app) => Boolean(app.rows.find(({ id }) => id === session)?.parent))
  const { run, pending, error } = useCommand()

  async function answer(answer: AskAnswer): Promise<void> {
    if (pending) return
    if ((await run({ type: 'ask.answer', session, askId: ask.id, answer })).ok) focusComposer()
  }

  /** The second click of a double click could land on the next ask, unread. */
  function dropRepeatClick(event: MouseEvent): void {
    if (event.detail > 1) event.stopPropagation()
  }

  return (
    <section
      className="ask"
      aria-label={ask.kind === 'approval' ? 'Approval' : 'Question'}
      hidden={hidden}
      onClickCapture={dropRepeatClick}
    >
      {child !== undefined && (
        <p className="ask-from hint">
          From the child
          <button
            type="button"
            className="truncate"
            title="Open this child"
            onClick={() => openSession(session)}
          >
            {title}
          </button>
        </p>
      )}
      {ask.kind === 'approval' ? (
        <Approval ask={ask} child={hasParent} onAnswer={answer} />
      ) : (
        <Question ask={ask} onAnswer={answer} />
      )}
      <ErrorText error={error} />
    </section>
  )
}

interface Props<Request> {
  ask: Request
  onAnswer(answer: AskAnswer): void
}

function Approval({ ask, child, onAnswer }: Props<ApprovalRequest> & { child: boolean }): ReactNode {
  const [reason, setReason] = useState('')
  const [scope, setScope] = useState<Scope>()
  const refuse = (): void => onAnswer({ kind: 'refuse', reason: reason.trim() || undefined })
  const literal = ask.command ?? ask.input ?? (ask.diff ? undefined : ask.path)
  return (
    <>
      <div className="ask-head">
        <MarkIcon mark="needs-you" decorative />
        <div className="grow">
          <h2 className={literal === undefined || ask.input ? undefined : 'ask-action'}>
            Wants to {ask.command === undefined ? revealHidden(ask.action) : 'run a command'}
          </h2>
          <p className="hint">{ask.why}</p>
        </div>
        {ask.diff && <DiffStat diff={ask.diff} />}
      </div>
      {literal !== undefined && (
        <ScrollBox
          className="output"
          label={ask.input ? 'Arguments' : ask.command === undefined ? 'Path' : 'Command'}
        >
          <pre>{revealHidden(literal)}</pre>
        </ScrollBox>
      )}
      {ask.diff && <Diff diff={ask.diff} />}
      {ask.grant && <ScopeChoice grant={ask.grant} scope={scope} child={child} onChange={setScope} />}
      <div className="row">
        <input
          className="input grow"
          aria-label="Reason for refusing"
          placeholder="Reason, if you refuse"
          maxLength={MAX_REASON_CHARS}
          value={reason}
          onChange={(event) => setReason(event.target.value)}
          onKeyDown={(event) => isSendKey(event) && reason.trim() && refuse()}
        />
        <Button onClick={refuse}>Refuse</Button>
        <Button look="primary" onClick={() => onAnswer({ kind: 'allow', scope })}>
          Allow
        </Button>
      </div>
    </>
  )
}

function Question({ ask, onAnswer }: Props<QuestionRequest>): ReactNode {
  const [text, setText] = useState('')
  const options = [...new Set(ask.options)].filter((option) => option.trim())
  const reply = (): void => {
    if (text.trim()) onAnswer({ kind: 'reply', text: text.trim() })
  }
  return (
    <>
      <ScrollBox className="ask-question" label="The agent asks">
        <div className="ask-head">
          <MarkIcon mark="needs-you" decorative />
          <h2 className="grow">{ask.question}</h2>
        </div>
        {options.map((option) => (
          <Button
            key={option}
            className="ask-option"
            onClick={() => onAnswer({ kind: 'reply', text: option })}
          >
            <span className="grow">{option}</span>
            <ArrowRight size={14} />
          </Button>
        ))}
      </ScrollBox>
      <div className="row">
        <input
          className="input grow"
          aria-label="Your reply"
          placeholder={options.length > 0 ? 'Or write your own reply' : 'Write your reply'}
          maxLength={MAX_REPLY_CHARS}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => isSendKey(event) && reply()}
        />
        <Button onClick={() => onAnswer({ kind: 'refuse' })}>Skip</Button>
        <Button look="primary" disabled={!text.trim()} onClick={reply}>
          Reply
        </Button>
      </div>
    </>
  )
}
