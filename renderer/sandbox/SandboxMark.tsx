import './sandbox.css'
import { ShieldCheck, ShieldOff } from 'lucide-react'
import { Popover } from 'radix-ui'
import { type ReactNode, useId } from 'react'
import type { Allowances, SandboxStatus } from '../../shared/sandbox.ts'
import type { Mode } from '../../shared/settings.ts'
import { showProjectSettings } from '../store/dialog-pages.ts'
import { useProject } from '../store/use-project.ts'
import { Button } from '../ui/Button.tsx'
import { checkSandbox, useSandboxStatus } from './use-sandbox-status.ts'

interface Props {
  mode: Mode
  project: string | null
  /** Shows only the icon, where room is short. */
  compact?: boolean
}

/** Says whether commands run in the sandbox, and opens the reason. */
export function SandboxMark({ mode, project, compact = false }: Props): ReactNode {
  const status = useSandboxStatus()
  const allowances = useProject(project)?.sandbox
  const titleId = useId()
  if (status === null) return null
  const on = status.available && mode !== 'unrestricted'
  const label = on ? 'Sandbox on' : 'Sandbox off'
  const Icon = on ? ShieldCheck : ShieldOff
  const lines = explain(mode, status, allowances)
  return (
    <Popover.Root onOpenChange={checkSandbox}>
      <Popover.Trigger asChild>
        <Button
          look="quiet"
          className={`sandbox-mark ${compact ? 'icon-button' : ''}`}
          data-on={on}
          aria-label={label}
          title={`${label}\n${lines[0]}`}
        >
          <Icon size={compact ? 15 : 14} />
          {!compact && label}
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="menu sandbox-card"
          align={compact ? 'end' : 'start'}
          sideOffset={4}
          collisionPadding={8}
          aria-labelledby={titleId}
        >
          <h2 id={titleId} className="sandbox-title" data-on={on}>
            <Icon size={14} /> {label}
          </h2>
          {lines.map((line) => (
            <p key={line}>{line}</p>
          ))}
          {on && project !== null && (
            <Popover.Close asChild>
              <Button onClick={() => showProjectSettings(project, 'Sandbox')}>Allow more…</Button>
            </Popover.Close>
          )}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  )
}

function explain(mode: Mode, status: SandboxStatus, allowances: Allowances | undefined): string[] {
  if (mode === 'unrestricted')
    return ['Unrestricted mode uses no sandbox, so a command can do all that you can.']
  if (!status.available)
    return [status.reason, status.remedy, 'Until then, commands that could change anything ask first.']
  const usual = `Commands write only in the project, a temporary folder and build caches. They cannot ${
    allowances?.network ? '' : 'reach the network or '
  }read your keys.`
  const more = [
    allowances?.network && 'the network',
    allowances?.secrets && 'its secrets',
    allowances?.writable.length && 'more paths to write',
    allowances?.readable.length && 'more paths to read',
  ].filter((part) => typeof part === 'string')
  return more.length === 0
    ? [usual]
    : [usual, `This project also allows ${new Intl.ListFormat('en').format(more)}.`]
}
