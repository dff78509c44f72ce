import './worktree.css'
import { Switch } from 'radix-ui'
import { type ReactNode, useEffect, useId, useState } from 'react'
import { type WorktreeResults, wantsWorktree } from '../../shared/worktree.ts'
import { send } from '../store/bridge.ts'
import { useApp } from '../store/store.ts'

const HINT = 'A worktree leaves your files alone until you apply it.'

export interface WorktreeChoice {
  /** Unset until it is known whether the project can have one. */
  on: boolean | undefined
  offered: boolean
  refusal: string | null
  /** What the screen should say about it. */
  hint: string | null
  choose(on: boolean): void
}

/** Whether the session that is being written takes a worktree. */
export function useWorktreeChoice(project: string | null, kind: string): WorktreeChoice {
  const [probe, setProbe] = useState<({ project: string } & WorktreeResults['worktree.probe']) | null>(null)
  const [chosen, choose] = useState<boolean | null>(null)
  const wanted = useApp(
    ({ rows, settings }) => project !== null && wantsWorktree({ project, kind }, rows, settings.kinds),
  )

  useEffect(() => {
    if (project === null) return
    let current = true
    const ask = (): void =>
      void send({ type: 'worktree.probe', project }).then((reply) => {
        if (current && reply.ok) setProbe({ project, ...reply.value })
      })
    ask()
    window.addEventListener('focus', ask)
    return () => {
      current = false
      window.removeEventListener('focus', ask)
    }
  }, [project])

  if (probe?.project !== project)
    return { on: chosen ?? undefined, offered: false, refusal: null, hint: null, choose }
  const { inRepository, refusal } = probe
  const on = refusal === null && (chosen ?? wanted)
  const shared = wanted && 'Another session is writing in this folder.'
  const hint = [shared, on && HINT, inRepository && (wanted || chosen) && refusal].filter(Boolean).join(' ')
  return { on, offered: inRepository, refusal, hint: hint || null, choose }
}

export function WorktreeSwitch({ choice }: { choice: WorktreeChoice }): ReactNode {
  const id = useId()
  if (!choice.offered) return null
  // It stays enabled where it is refused, so that trying it brings up the reason.
  return (
    <>
      <label htmlFor={id} title={choice.refusal ?? HINT}>
        Worktree
      </label>
      <Switch.Root
        id={id}
        className="switch worktree-switch"
        checked={choice.on === true}
        onCheckedChange={choice.choose}
      >
        <Switch.Thumb />
      </Switch.Root>
    </>
  )
}
