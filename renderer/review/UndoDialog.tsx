import './undo.css'
import { TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  isRisky,
  type UndoChoice,
  type UndoFile,
  type UndoPreview,
  type UndoTarget,
} from '../../shared/review.ts'
import { showDialog } from '../store/actions.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { formatNumber, plural } from '../ui/format.ts'
import { Modal } from '../ui/Modal.tsx'
import { PageSpinner } from '../ui/Spinner.tsx'
import { FileName } from './FileName.tsx'
import { useReview } from './review-store.ts'
import { applyUndo, useBusy } from './take-back.ts'
import { Unrecorded } from './Unrecorded.tsx'
import { useAnswer } from './use-answer.ts'

type Scope = UndoChoice['scope']

const MAX_LISTED = 200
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
const ACTIONS = { restore: 'Restore', recreate: 'Bring back', delete: 'Delete' }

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
          <Files
            preview={preview}
            isTicked={isTicked}
            onTick={(file, on) => setTicks({ ...ticks, [file.verdict + file.path]: on })}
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

interface FilesProps {
  preview: UndoPreview
  isTicked(file: UndoFile): boolean
  onTick(file: UndoFile, on: boolean): void
}

function Files({ preview: { files, gaps }, isTicked, onTick }: FilesProps): ReactNode {
  const needsEye = (file: UndoFile): boolean => isRisky(file) || file.verdict === 'blocked'
  const calm = files.filter((file) => !needsEye(file))
  const risky = files.filter(isRisky).length
  return (
    <>
      {risky > 0 && (
        <p className="undo-warning" role="alert">
          <TriangleAlert size={14} />
          {plural(risky, 'file')} could lose work that is not this session's, and{' '}
          {risky === 1 ? 'stays' : 'stay'} untouched unless ticked.
        </p>
      )}
      {files.length === 0 ? (
        <p className="undo-none">No file changes.</p>
      ) : (
        <ul className="undo-files" aria-label="Files">
          {[...files.filter(needsEye), ...calm.slice(0, MAX_LISTED)].map((file) => (
            <li key={file.path} data-verdict={file.verdict}>
              <label className="undo-file">
                <input
                  type="checkbox"
                  checked={isTicked(file)}
                  disabled={file.verdict === 'blocked'}
                  onChange={(event) => onTick(file, event.target.checked)}
                />
                <FileName path={file.path} />
                <span className="hint">{file.verdict !== 'blocked' && ACTIONS[file.action]}</span>
                {file.verdict !== 'clean' && <span className="undo-why hint">{whyOf(file)}</span>}
              </label>
            </li>
          ))}
          {calm.length > MAX_LISTED && (
            <li className="undo-none">and {formatNumber(calm.length - MAX_LISTED)} more</li>
          )}
        </ul>
      )}
      <Unrecorded gaps={gaps} />
    </>
  )
}

function whyOf({ verdict, action, reason }: UndoFile): string {
  if (verdict === 'blocked') return `It cannot be put back: ${reason}.`
  if (verdict === 'merged') return 'Changed by somebody else at other lines, which stay.'
  if (verdict === 'unsure') return 'You or another session may have made this change.'
  if (action === 'recreate') return 'Somebody else has deleted it since.'
  return action === 'delete'
    ? 'Somebody else has changed it since, and that would be lost.'
    : 'Somebody else has changed the same part, and that would be lost.'
}
