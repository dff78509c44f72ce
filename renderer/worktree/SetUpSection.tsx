import './worktree.css'
import { type ReactNode, useEffect, useEffectEvent, useId, useState } from 'react'
import type { ProjectSectionProps } from '../store/use-project.ts'
import { updateProject } from '../store/use-project.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { isSendKey } from '../ui/keys.ts'
import { askAboutWorktree } from './worktree-actions.ts'

export function SetUpSection({ project, settings }: ProjectSectionProps): ReactNode {
  const id = useId()
  const [typed, setTyped] = useState<string | null>(null)
  const [error, setError] = useState<string | null>(null)

  async function save(): Promise<void> {
    if (typed === null) return
    const reply = await updateProject(project, { worktree_set_up: typed.trim() })
    setError(reply.ok ? null : reply.error.message)
  }

  // Escape closes the dialog before the field can lose the focus.
  const saveOnLeaving = useEffectEvent(save)
  useEffect(() => () => void saveOnLeaving(), [])

  return (
    <>
      <div className="setting worktree-setting">
        <div>
          <label htmlFor={id}>Set-up command</label>
          <p className="hint" id={`${id}hint`}>
            A new worktree has no ignored files. This runs in it before the first turn, outside the sandbox.
            FLOTILLA_PROJECT holds the path of your own folder.
          </p>
        </div>
        <input
          id={id}
          className="input"
          spellCheck={false}
          placeholder="npm ci"
          aria-describedby={`${id}hint`}
          aria-invalid={error !== null}
          value={typed ?? settings.worktree_set_up}
          onChange={(event) => setTyped(event.target.value)}
          onBlur={save}
          onKeyDown={(event) => isSendKey(event) && save()}
        />
        <ErrorText error={error} />
      </div>
      <div className="setting">
        <div>
          <p className="setting-name">All worktrees</p>
          <p className="hint">Their size, and which of them hold unmerged work.</p>
        </div>
        <Button onClick={() => askAboutWorktree({ type: 'list' })}>Show worktrees</Button>
      </div>
    </>
  )
}
