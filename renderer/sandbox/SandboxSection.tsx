import './sandbox.css'
import { Switch } from 'radix-ui'
import { type ReactNode, useId, useRef, useState } from 'react'
import type { Allowances } from '../../shared/sandbox.ts'
import type { ProjectSectionProps } from '../store/use-project.ts'
import { updateProject } from '../store/use-project.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { PathList } from './PathList.tsx'
import { useSandboxStatus } from './use-sandbox-status.ts'

export function SandboxSection({ project, settings: { sandbox } }: ProjectSectionProps): ReactNode {
  const status = useSandboxStatus()
  const [error, setError] = useState<string | null>(null)
  // A second change must build on the first, even if that is not saved yet.
  const saving = useRef<Allowances | null>(null)

  async function save(change: Partial<Allowances>): Promise<boolean> {
    const next = { ...(saving.current ?? sandbox), ...change }
    saving.current = next
    const reply = await updateProject(project, { sandbox: next })
    if (saving.current === next) saving.current = null
    setError(reply.ok ? null : reply.error.message)
    return reply.ok
  }

  return (
    <div>
      {status?.available === false && (
        <p className="sandbox-absent hint">
          These apply once there is a sandbox. {status.reason} {status.remedy}
        </p>
      )}
      <Allowance
        label="Network"
        hint="Commands can reach the internet, and servers on this computer."
        on={sandbox.network}
        onChange={(network) => save({ network })}
      />
      <Allowance
        label="Project secrets"
        hint="Commands can read files such as .env, and variables such as API_TOKEN."
        on={sandbox.secrets}
        onChange={(secrets) => save({ secrets })}
      />
      <PathList
        label="Writable paths"
        hint="Folders outside the project."
        example="~/shared/output"
        paths={sandbox.writable}
        onChange={(writable) => save({ writable })}
      />
      <PathList
        label="Readable paths"
        hint="Keys or settings that the sandbox would hide."
        example="~/.npmrc"
        paths={sandbox.readable}
        onChange={(readable) => save({ readable })}
      />
      <ErrorText error={error} />
    </div>
  )
}

interface AllowanceProps {
  label: string
  hint: string
  on: boolean
  onChange(on: boolean): void
}

function Allowance({ label, hint, on, onChange }: AllowanceProps): ReactNode {
  const id = useId()
  return (
    <div className="setting">
      <div>
        <label htmlFor={id}>{label}</label>
        <p className="hint" id={`${id}hint`}>
          {hint}
        </p>
      </div>
      <Switch.Root
        id={id}
        className="switch"
        checked={on}
        onCheckedChange={onChange}
        aria-describedby={`${id}hint`}
      >
        <Switch.Thumb />
      </Switch.Root>
    </div>
  )
}
