import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { isRisky, type UndoFile, type UndoPreview } from '../../shared/review.ts'
import { formatNumber } from '../../shared/wording.ts'
import { Button } from '../ui/Button.tsx'
import { dotted, plural } from '../ui/format.ts'
import { FileName } from './FileName.tsx'
import { Unrecorded } from './Unrecorded.tsx'

const MAX_LISTED = 200
const ACTIONS = { restore: 'Restore', recreate: 'Bring back', delete: 'Delete' }

interface Props {
  preview: UndoPreview
  isTicked(file: UndoFile): boolean
  onTick(files: UndoFile[], on: boolean): void
}

/** The files that an undo would change, those that need a decision first. */
export function UndoFiles({ preview: { files, gaps }, isTicked, onTick }: Props): ReactNode {
  const needsEye = (file: UndoFile): boolean => isRisky(file) || file.verdict === 'blocked'
  const calm = files.filter((file) => !needsEye(file))
  const risky = files.filter(isRisky)
  return (
    <>
      {risky.length > 0 && (
        <div className="undo-warning">
          <TriangleAlert size={14} />
          <p className="grow" role="alert">
            {plural(risky.length, 'file')} could lose work that is not this session’s, and{' '}
            {risky.length === 1 ? 'stays' : 'stay'} untouched unless ticked.
          </p>
          {risky.length > 1 && (
            <Button onClick={() => onTick(risky, !risky.every(isTicked))}>
              {risky.every(isTicked) ? 'Untick all' : 'Tick all'}
            </Button>
          )}
        </div>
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
                  onChange={(event) => onTick([file], event.target.checked)}
                />
                <FileName path={file.path} />
                <span className="hint">
                  {dotted(
                    file.inferred && 'During a command',
                    file.verdict !== 'blocked' && ACTIONS[file.action],
                  )}
                </span>
                {file.verdict !== 'clean' && <span className="undo-why hint">{whyOf(file)}</span>}
              </label>
            </li>
          ))}
          {calm.length > MAX_LISTED && (
            <li className="undo-none">and {formatNumber(calm.length - MAX_LISTED)} more</li>
          )}
        </ul>
      )}
      {files.some(({ inferred }) => inferred) && (
        <p className="hint">If you saved one of these yourself during a command, untick it.</p>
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
