import './missing.css'
import { FileX, FolderX, type LucideIcon } from 'lucide-react'
import { type ReactNode, useCallback, useEffect, useState } from 'react'
import type { Missing } from '../../shared/missing.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { focusComposer } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { useApp } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { shortPath } from '../ui/paths.ts'
import { chooseModel, locateModel, locateProject } from './locate.ts'

/** Says that the session's folder or model is gone. It looks again when a task ends, or the user comes back. */
export function MissingNotice({ session, state }: { session: string; state: SessionState }): ReactNode {
  const [missing, setMissing] = useState<Missing | null>(null)
  const ofApp = useApp(
    ({ settings, inMemory }) => `${settings.model} ${settings.endpoint} ${inMemory.length}`,
  )
  const look = useCallback(async () => {
    const reply = await send({ type: 'missing.find', session })
    if (reply.ok) setMissing(reply.value)
  }, [session])

  // biome-ignore lint/correctness/useExhaustiveDependencies: the others are only reasons to look again
  useEffect(() => {
    void look()
    window.addEventListener('focus', look)
    return () => window.removeEventListener('focus', look)
  }, [look, ofApp, state.project, state.model, state.task?.endedAt])

  const after = (step: Promise<void>): Promise<void> => step.then(look).then(focusComposer)
  const { project, model } = missing ?? {}
  return (
    <>
      {project && (
        <Notice icon={FolderX} what="The project folder is missing" path={project}>
          <Button onClick={() => after(locateProject(session))}>Locate folder…</Button>
        </Notice>
      )}
      {model && (
        <Notice icon={FileX} what="The model file is missing" path={model}>
          <Button look="quiet" onClick={chooseModel}>
            Change
          </Button>
          <Button onClick={() => after(locateModel(model))}>Locate file…</Button>
        </Notice>
      )}
    </>
  )
}

interface NoticeProps {
  icon: LucideIcon
  what: string
  path: string
  children: ReactNode
}

function Notice({ icon: Icon, what, path, children }: NoticeProps): ReactNode {
  const home = useApp((app) => app.home)
  return (
    <section className="dock-notice missing-notice row" aria-label={what}>
      <Icon size={14} />
      <div className="grow" role="status">
        <p>{what}</p>
        <p className="hint truncate" title={path}>
          {shortPath(path, home)}
        </p>
      </div>
      {children}
    </section>
  )
}
