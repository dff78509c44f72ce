import './undo.css'
import { type ReactNode, useState } from 'react'
import {
  isRisky,
  type UndoChoice,
  type UndoFile,
  type UndoPreview,
  type UndoTarget,
} from '../../shared/review.ts'
import { formatNumber } from '../../shared/wording.ts'
import { showDialog } from '../store/actions.ts'
import { useAnswer } from '../store/use-answer.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { plural } from '../ui/format.ts'
import { Modal } from '../ui/Modal.tsx'
import { PageSpinner } from '../ui/Spinner.tsx'
import { useReview } from './review-store.ts'
import { applyUndo, useBusy } from './take-back.ts'
import { UndoFiles } from './UndoFiles.tsx'

type Scope = UndoChoice['scope']

const WORDS = {
  prompt: { title: 'Rewind to before this prompt', verb: 'Rewind' },
  file: { title: 'Revert this file', verb: 'Revert' },
  undo: { title: 'Undo', verb: 'Undo' },
}
const SCOPES: [Scope, string][] = [
  ['both', 'Files and conversation'],
  ['files', 'Files only'],
  ['conversation', 'Conversation only'],
]

export function UndoDialog(): ReactNode {
  const undoing = useReview((state) => state.undoing)
  return undoing && <Dialog key={JSON.stringify(undoing)} {...undoing} />
}

function Dialog({ session, target }: { session: string; target: UndoTarget }): ReactNode {
  const [failure, setFailure] = useState<{ message: string } | null>(null)
  const [pending, setPending] = useState(false)
  const [wanted, setScope] = useState<Scope>('both')
  /** By verdict and path, so that a file which has become risky is not forced by an earlier tick. */
  const [ticks, setTicks] = useState<Record<string, boolean>>({})
  const busy = useBusy(session)
  const reply = useAnswer({ type: 'undo.preview', session, target }, failure ?? busy)
  const preview = reply?.ok ? reply.value : null
  const files = preview?.files ?? []
  const scope = wanted === 'files' && files.length === 0 ? 'both' : wanted
  const isTicked = (file: UndoFile): boolean =>
    file.verdict !== 'blocked' && (ticks[file.verdict + file.path] ?? !isRisky(file))
  const chosen = scope === 'conversation' ? [] : files.filter(isTicked)
  const forced = chosen.filter(isRisky)
  const idle = chosen.length === 0 && (target.kind === 'file' || scope === 'files' || !preview?.prompt)

  async function apply(): Promise<void> {
    const paths = (some: UndoFile[]): string[] => some.map(({ path }) => path)
    const choice = { scope, skip: paths(files.filter((file) => !isTicked(file))), force: paths(forced) }
    const messageId = preview?.prompt?.messageId ?? null
    setPending(true)
    const message = await applyUndo(
      session,
      target.kind === 'prompt' ? { ...target, messageId } : target,
      choice,
    )
    setPending(false)
    setFailure(message === null ? null : { message })
  }

  const { title, verb } = WORDS[target.kind]
  const footer = (
    <>
      <p className="hint grow">{target.kind !== 'undo' && 'You can undo this from the transcript.'}</p>
      <Button onClick={() => showDialog(null)}>Cancel</Button>
      <Button
        look={forced.length > 0 ? 'danger' : 'primary'}
        disabled={!preview || idle || pending}
        onClick={apply}
      >
        {forced.length > 0 ? `${verb} anyway` : verb}
      </Button>
    </>
  )
  return (
    <Modal title={title} className="undo-dialog" footer={footer}>
      <div className="stack">
        {reply === null && <PageSpinner label="Looking at the files" />}
        {preview && target.kind === 'prompt' && (
          <>
            <blockquote className="undo-prompt">{preview.prompt?.text.slice(0, 400)}</blockquote>
            <fieldset className="undo-scopes" aria-label="What to rewind">
              {SCOPES.map(([value, label]) => (
                <label key={value}>
                  <input
                    type="radio"
                    name="scope"
                    checked={scope === value}
                    disabled={value === 'files' && files.length === 0}
                    onChange={() => setScope(value)}
                  />
                  {label}
                </label>
              ))}
            </fieldset>
          </>
        )}
        {preview && target.kind !== 'file' && (
          <p className="undo-effect">{effectOf(target, scope, preview, busy)}</p>
        )}
        {preview && scope !== 'conversation' && (
          <UndoFiles
            preview={preview}
            isTicked={isTicked}
            onTick={(some, on) =>
              setTicks({
                ...ticks,
                ...Object.fromEntries(some.map((file) => [file.verdict + file.path, on])),
              })
            }
          />
        )}
        <ErrorText error={reply?.ok === false ? reply.error.message : (failure?.message ?? null)} />
      </div>
    </Modal>
  )
}

function effectOf(target: UndoTarget, scope: Scope, { prompt, prompts }: UndoPreview, busy: boolean): string {
  if (target.kind === 'undo') {
    if (prompt === null) return 'These files go back to how they were before.'
    const since = prompts > 0 ? `, and ${plural(prompts, 'prompt')} sent since will leave it for good` : ''
    return `The rewound prompts come back to the conversation${since}.`
  }
  const stop = busy ? 'The running task stops. ' : ''
  if (scope === 'files') return `${stop}The conversation stays, and the model is told which files went back.`
  const leaving =
    prompts > 1 ? `This prompt and ${formatNumber(prompts - 1)} after it leave` : 'This prompt leaves'
  const files = scope === 'conversation' ? ' Files stay as they are.' : ''
  return `${stop}${leaving} the conversation, and its words go back to the composer.${files}`
}
