import './quick.css'
import { FolderPlus } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { MAX_PROMPT_CHARS } from '../../shared/input-limits.ts'
import { CHAT_KIND } from '../../shared/kinds.ts'
import { MODES, modeSchema } from '../../shared/settings.ts'
import { DropZone } from '../attachments/DropZone.tsx'
import { AttachButton, PendingAttachments } from '../attachments/PendingAttachments.tsx'
import { allArrived, pendingIds, usePending } from '../attachments/pending.ts'
import { RecalledNote } from '../composer/RecalledNote.tsx'
import { SuggestionList } from '../composer/SuggestionList.tsx'
import type { Draft } from '../composer/use-history.ts'
import { usePromptField } from '../composer/use-prompt-field.ts'
import { RemoteBadge } from '../session/RemoteBadge.tsx'
import { send } from '../store/bridge.ts'
import { draftOf, editDraft, flushDrafts, useDraft } from '../store/drafts.ts'
import { recentProjects } from '../store/recent-projects.ts'
import { useApp, useStore } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { MODE_TEXT } from '../ui/mode-text.ts'
import { projectNames } from '../ui/paths.ts'
import { Toasts } from '../ui/Toasts.tsx'

/** Values of the project list that no absolute path can be. */
const NO_CHOICE = ''
const CHAT = 'chat'
const TOO_LONG = 'This text is too long to keep if the box closes.'
const quickDraft: Draft = { read: () => draftOf(null), write: (text) => editDraft(null, text) }

/** Its lists are native ones, which can reach beyond so small a window. */
export function QuickBox(): ReactNode {
  const hasModel = useApp((app) => app.engine.name !== null)
  const rows = useApp((app) => app.rows)
  const defaultMode = useApp((app) => app.settings.mode)
  const [projects, setProjects] = useState(() => recentProjects(rows))
  const [place, setPlace] = useState(projects[0] ?? NO_CHOICE)
  const [mode, setMode] = useState(defaultMode)
  const draft = useDraft(null)
  const { run, error, setError } = useCommand()
  const box = useRef<HTMLTextAreaElement>(null)
  const starting = useRef(false)
  const project = place === CHAT || place === NO_CHOICE ? null : place
  const { text, history, completion, listId, textarea } = usePromptField({
    box,
    session: null,
    project,
    draft: quickDraft,
    draftText: draft,
    onSubmit: () => void start(),
    onEdit: () => setError(null),
  })
  const empty = !usePending(null) && text.trim() === ''

  useEffect(() => {
    box.current?.focus()
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length)
    window.addEventListener('keydown', closeOnEscape)
    return () => window.removeEventListener('keydown', closeOnEscape)
  }, [])

  useEffect(
    () =>
      useStore.subscribe(({ chosenProject: dropped, focusRequests }, before) => {
        if (focusRequests !== before.focusRequests) box.current?.focus()
        if (dropped === null) return
        setProjects((known) => [...new Set([dropped, ...known])])
        setPlace(dropped)
        useStore.setState({ chosenProject: null })
      }),
    [],
  )

  async function pickFolder(): Promise<void> {
    const reply = await run({ type: 'dialog.pick-folder' })
    box.current?.focus()
    if (!reply.ok || reply.value === null) return
    setProjects([...new Set([reply.value, ...projects])])
    setPlace(reply.value)
  }

  async function start(): Promise<void> {
    if (empty || !hasModel || starting.current) return
    if (place === NO_CHOICE) return setError('Choose the folder that the agent should work in, or Chat.')
    starting.current = true
    const where = place === CHAT ? { project: null, kind: CHAT_KIND } : { project: place }
    const ok =
      (await allArrived(null)) &&
      (await run({ type: 'session.start', ...where, mode, text, attachments: pendingIds(null) })).ok
    starting.current = ok
    if (!ok) return
    if (history.recalled) history.sent()
    else quickDraft.write('')
    close()
  }

  async function chooseModel(): Promise<void> {
    if ((await run({ type: 'window.reveal', session: null, action: 'new-session' })).ok) close()
  }

  return (
    <main className="quick" aria-label="Start a task">
      <RecalledNote history={history} draft={draft} />
      <textarea
        {...textarea}
        placeholder={`Describe a task, ${project === null ? 'or' : '@ for files,'} / for skills…`}
      />
      <SuggestionList id={listId} completion={completion} />
      <PendingAttachments session={null} size="small" />
      <DropZone />
      <Toasts />
      <ErrorText error={completion.error ?? error ?? (draft.length <= MAX_PROMPT_CHARS ? null : TOO_LONG)} />
      {hasModel ? (
        <div className="quick-tools row">
          <select
            className="input"
            aria-label="Project"
            value={place}
            onChange={(event) => setPlace(event.target.value)}
          >
            {place === NO_CHOICE && <option value={NO_CHOICE}>No folder yet</option>}
            {[...projectNames(projects)].map(([path, name]) => (
              <option key={path} value={path}>
                {name}
              </option>
            ))}
            <option value={CHAT}>Chat, with no project</option>
          </select>
          <IconButton label="Choose folder…" icon={FolderPlus} onClick={pickFolder} />
          {place !== CHAT && (
            <select
              className="input"
              aria-label="Mode"
              title={MODE_TEXT[mode].hint}
              value={mode}
              onChange={(event) => setMode(modeSchema.parse(event.target.value))}
            >
              {MODES.map((choice) => (
                <option key={choice} value={choice}>
                  {MODE_TEXT[choice].label}
                </option>
              ))}
            </select>
          )}
          <span className="grow" />
          <RemoteBadge endpoint={undefined} size="icon" />
          <AttachButton session={null} />
          <Button look="quiet" title="Close (Esc). The text is kept." onClick={close}>
            Close
          </Button>
          <Button look="primary" title="Start (Enter)" disabled={empty} onClick={start}>
            Start
          </Button>
        </div>
      ) : (
        <div className="quick-tools row">
          <span className="grow">Flotilla needs a model first. Your text is kept here.</span>
          <Button look="primary" onClick={chooseModel}>
            Choose model
          </Button>
        </div>
      )}
    </main>
  )
}

function close(): void {
  flushDrafts()
  void send({ type: 'window.close' })
}

/** The list of suggestions and a recalled prompt take the key first. */
function closeOnEscape(event: KeyboardEvent): void {
  if (event.key === 'Escape' && !event.defaultPrevented && !event.repeat) close()
}
