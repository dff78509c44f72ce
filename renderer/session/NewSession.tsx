import { TrustNotice } from '../hooks/TrustNotice.tsx'
import './session.css'
import { Switch } from 'radix-ui'
import { type ReactNode, useEffect, useId, useMemo, useState } from 'react'
import type { MemoryChoices } from '../../shared/briefing.ts'
import { allKinds, CHAT_KIND, DEFAULT_KIND } from '../../shared/kinds.ts'
import type { ModelChoice } from '../../shared/models.ts'
import type { Mode } from '../../shared/settings.ts'
import { pendingIds } from '../attachments/pending.ts'
import { Composer } from '../composer/Composer.tsx'
import { ModelMenu } from '../composer/ModelMenu.tsx'
import { ModeMenu } from '../composer/ModeMenu.tsx'
import { NewSessionMemory } from '../extensions/MemoryChoices.tsx'
import { LimitsControl, LimitTags } from '../limits/LimitsControl.tsx'
import { useDraftLimits } from '../limits/use-draft-limits.ts'
import { SandboxMark } from '../sandbox/SandboxMark.tsx'
import { focusComposer, goToSession } from '../store/actions.ts'
import { setDraftModel, useDraftModel } from '../store/drafts.ts'
import { recentProjects } from '../store/recent-projects.ts'
import { useApp, useStore } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { SCRATCH_HINT } from '../ui/kind-text.ts'
import { MODE_TEXT } from '../ui/mode-text.ts'
import { shortPath } from '../ui/paths.ts'
import { useWorktreeChoice, WorktreeSwitch } from '../worktree/WorktreeSwitch.tsx'
import { KindMenu } from './KindMenu.tsx'
import { ProjectMenu } from './ProjectMenu.tsx'
import { RemoteBadge } from './RemoteBadge.tsx'

export function NewSession(): ReactNode {
  const rows = useApp((app) => app.rows)
  const home = useApp((app) => app.home)
  const defaultMode = useApp((app) => app.settings.mode)
  const recent = useMemo(() => recentProjects(rows), [rows])
  // Fixed on arrival: a session that the command line starts must not change it under the user.
  const [fallback] = useState(recent[0] ?? null)
  const folder = useStore((state) => state.chosenProject) ?? fallback
  const kinds = allKinds(useApp((app) => app.settings.kinds))
  const [chosenKind, setKind] = useState(DEFAULT_KIND)
  const kind = kinds.has(chosenKind) ? chosenKind : DEFAULT_KIND
  const isChat = kind === CHAT_KIND
  const project = isChat ? null : folder
  const [scratch, setScratch] = useState(false)
  const scratchId = useId()
  const [chosen, setChosen] = useState<{ project: string | null; memories: MemoryChoices } | null>(null)
  const memories = chosen?.project === project ? chosen.memories : {}
  const worktree = useWorktreeChoice(project, kind)
  const [chosenMode, setMode] = useState<Mode | null>(null)
  const mode = chosenMode ?? defaultMode
  const model = useDraftModel()
  const { limits, patch, save: saveLimits, clear: clearLimits } = useDraftLimits(project)
  const { run, error, setError } = useCommand()

  useEffect(() => {
    useStore.setState({ draftProject: project })
    return () => useStore.setState({ draftProject: null })
  }, [project])

  // A folder that is dropped here is meant to be worked in, which a chat cannot do.
  useEffect(
    () =>
      useStore.subscribe((now, before) => {
        if (now.chosenProject !== before.chosenProject)
          setKind((last) => (last === CHAT_KIND ? DEFAULT_KIND : last))
      }),
    [],
  )

  function setProject(chosenProject: string): void {
    useStore.setState({ chosenProject })
    setError(null)
  }

  async function pickFolder(): Promise<void> {
    const reply = await run({ type: 'dialog.pick-folder' })
    if (!reply.ok || reply.value === null) return
    setProject(reply.value)
    focusComposer()
  }

  async function setModel(chosenModel: ModelChoice | null): Promise<void> {
    setError(null)
    if (chosenModel && !(await run({ type: 'session.check-model', model: chosenModel })).ok) return
    setDraftModel(chosenModel)
  }

  async function start(text: string): Promise<boolean> {
    if (project === null && !isChat) {
      setError('Choose the folder that the agent should work in.')
      return false
    }
    const reply = await run({
      type: 'session.start',
      project,
      mode,
      kind,
      scratch,
      memories,
      worktree: worktree.on,
      model,
      limits: patch,
      text,
      attachments: pendingIds(null),
    })
    if (reply.ok) setDraftModel(null)
    if (reply.ok) clearLimits()
    if (reply.ok && useStore.getState().open === null) goToSession(reply.value.session)
    return reply.ok
  }

  return (
    <>
      <div className="drag-strip" />
      <div className="page">
        <div className="page-body new-session">
          <div>
            <h1>New session</h1>
            <p>
              {isChat
                ? 'A chat needs no folder, and touches no files.'
                : 'Choose a folder and describe the task. It keeps running if you close the window.'}
            </p>
          </div>
          <div className="new-session-place row">
            <KindMenu
              kind={kind}
              kinds={kinds}
              onChange={(next) => {
                setKind(next)
                setError(null)
              }}
            />
            {!isChat && (
              <ProjectMenu project={project} recent={recent} onChoose={setProject} onPick={pickFolder} />
            )}
            {project !== null && (
              <span className="hint truncate" title={project}>
                {shortPath(project, home)}
              </span>
            )}
          </div>
          <Composer
            session={null}
            project={isChat ? null : project}
            placeholder={isChat ? 'Ask anything…' : 'Describe the task…'}
            sendLabel="Start session"
            error={error}
            tags={<LimitTags limits={limits} project={project} />}
            onSend={start}
          >
            {!isChat && <ModeMenu mode={mode} onChange={setMode} />}
            <ModelMenu model={model} onChange={setModel} />
            <LimitsControl session={null} project={project} mode={mode} limits={limits} save={saveLimits} />
          </Composer>
          <div className="new-session-foot row">
            <RemoteBadge endpoint={model?.endpoint} size="tag" />
            {!isChat && <SandboxMark mode={mode} project={project} />}
            <NewSessionMemory
              project={project}
              choices={memories}
              onChange={(next) => setChosen({ project, memories: next })}
            />
            <span className="grow" />
            <WorktreeSwitch choice={worktree} />
            <label htmlFor={scratchId} title={SCRATCH_HINT}>
              Scratch
            </label>
            <Switch.Root id={scratchId} className="switch" checked={scratch} onCheckedChange={setScratch}>
              <Switch.Thumb />
            </Switch.Root>
          </div>
          <div className="new-session-notes hint" role="status">
            {!isChat && <p>{`${MODE_TEXT[mode].label} mode: ${MODE_TEXT[mode].hint.toLowerCase()}.`}</p>}
            {worktree.hint && <p>{worktree.hint}</p>}
            {scratch && <p>{SCRATCH_HINT}</p>}
          </div>
          {project !== null && <TrustNotice project={project} folder={project} />}
        </div>
      </div>
    </>
  )
}
