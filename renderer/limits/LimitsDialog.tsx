import '../settings/settings.css'
import { Check } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { type Limits, limitsSchema } from '../../shared/limits.ts'
import { SettingField } from '../settings/SettingField.tsx'
import { showDialog, showError } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { updateProject, useProject } from '../store/use-project.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { formatInstant } from '../ui/instants.ts'
import { Modal } from '../ui/Modal.tsx'
import { LimitsForm, type LimitsOwner } from './LimitsForm.tsx'
import { type SaveLimits, useEditedLimits } from './use-edited.ts'

export interface LimitsProps extends LimitsOwner {
  limits: Limits
  save: SaveLimits
}

export function LimitsDialog({ limits: stored, save, ...owner }: LimitsProps): ReactNode {
  const { session, project } = owner
  const { limits, change, error } = useEditedLimits(stored, save)
  const defaults = useProject(project)?.limits
  const deadlineAt = useStore(({ view }) => view?.state.deadlineAt ?? null)
  const body = useRef<HTMLDivElement>(null)
  const isDefault = defaults !== undefined && textOf(limits) === textOf(defaults)

  /** Leads to a field whose text was refused, which would otherwise be dropped unnoticed. */
  function allValid(): boolean {
    const refused = body.current?.querySelector<HTMLElement>('[aria-invalid="true"]')
    refused?.focus()
    return !refused
  }

  async function saveAsDefault(folder: string): Promise<void> {
    const reply = await updateProject(folder, { limits })
    if (!reply.ok) showError(reply.error.message)
  }

  const footer = (
    <>
      {project !== null && (
        <Button
          look={isDefault ? 'quiet' : 'plain'}
          aria-disabled={isDefault}
          title="New sessions in this project start with these limits"
          onClick={() => allValid() && !isDefault && saveAsDefault(project)}
        >
          {isDefault && <Check size={14} />} {isDefault ? 'Project default' : 'Save as project default'}
        </Button>
      )}
      <div className="grow">
        <ErrorText error={error} />
      </div>
      <Button look="primary" onClick={() => allValid() && showDialog(null)}>
        Done
      </Button>
    </>
  )
  return (
    <Modal title="Limits" className="limits-dialog" footer={footer}>
      <div ref={body} className="settings">
        <section>
          <h3>{session ? 'This session' : 'The new session'}</h3>
          <LimitsForm {...owner} limits={limits} change={change} deadlineNote={noteOn(deadlineAt)} />
        </section>
        <section>
          <h3>All sessions</h3>
          <SettingField name="daily_tokens" />
        </section>
      </div>
    </Modal>
  )
}

/** The same for equal limits, whatever the order of their keys. */
function textOf(limits: Limits): string {
  return JSON.stringify(limitsSchema.safeParse(limits).data)
}

function noteOn(at: number | null): string | undefined {
  if (at === null) return undefined
  return `${at > Date.now() ? 'Falls' : 'Passed'} at ${formatInstant(at)}. A new length counts from now.`
}
