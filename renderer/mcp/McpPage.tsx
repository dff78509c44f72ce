import { TrustNotice } from '../hooks/TrustNotice.tsx'
import { useExtensionsRevision } from '../store/revision.ts'
import './mcp.css'
import { Pencil, Play, Plus, RotateCw, Trash2 } from 'lucide-react'
import { Switch } from 'radix-ui'
import { type ReactNode, useRef, useState } from 'react'
import type { McpServerView } from '../../shared/mcp.ts'
import { ExtensionList } from '../extensions/ExtensionList.tsx'
import { ExtensionPage, useExtensionProject } from '../extensions/ExtensionPage.tsx'
import { act } from '../store/actions.ts'
import { notify } from '../store/notices.ts'
import { useAnswer } from '../store/use-answer.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { ServerDetails } from './ServerDetails.tsx'
import { ServerForm } from './ServerForm.tsx'

export function McpPage(): ReactNode {
  const project = useExtensionProject()
  const revision = useExtensionsRevision()
  const reply = useAnswer({ type: 'mcp.list', project }, revision)
  /** A null id is a new server. */
  const [form, setForm] = useState<{ id: string | null; text: string } | null>(null)
  const add = useRef<HTMLButtonElement>(null)
  const { run, error } = useCommand()
  const placeOf = ({ source, name }: McpServerView) => ({ project, source, name })

  function closeForm(): void {
    setForm(null)
    add.current?.focus()
  }

  async function edit(server: McpServerView): Promise<void> {
    const read = await run({ type: 'mcp.read', ...placeOf(server) })
    if (read.ok) setForm({ id: server.id, text: read.value })
  }

  async function remove(server: McpServerView): Promise<void> {
    const { source, name } = server
    const read = await run({ type: 'mcp.read', ...placeOf(server) })
    if (!read.ok || !(await run({ type: 'mcp.remove', ...placeOf(server) })).ok) return
    add.current?.focus()
    notify(`Removed ${name}`, {
      undo: () => void act({ type: 'mcp.add', project, source, text: read.value }),
    })
  }

  function actions(server: McpServerView): ReactNode {
    const { name, source, state, enabled, running } = server
    if (enabled === null)
      return <Button onClick={() => run({ type: 'mcp.open', project, source })}>Open file</Button>
    const stopped = state === 'loaded' && !running
    return (
      <>
        {server.startable && (
          <IconButton
            label={`${stopped ? 'Start' : 'Restart'} ${name}`}
            icon={stopped ? Play : RotateCw}
            onClick={() => run({ type: 'mcp.restart', ...placeOf(server) })}
          />
        )}
        <IconButton label={`Edit ${name}`} icon={Pencil} onClick={() => edit(server)} />
        <IconButton
          label={`Remove ${name}`}
          icon={Trash2}
          onClick={({ detail }) => detail < 2 && remove(server)}
        />
        <Switch.Root
          className="switch"
          aria-label={`Use ${name}`}
          checked={enabled}
          onCheckedChange={(on) => run({ type: 'mcp.enable', ...placeOf(server), on })}
        >
          <Switch.Thumb />
        </Switch.Root>
      </>
    )
  }

  return (
    <ExtensionPage
      title="MCP servers"
      about="A server starts when a task needs it, and runs outside the sandbox. Its tools ask first, unless a rule allows them."
      actions={
        <div className="row">
          <Button onClick={() => run({ type: 'mcp.open', project, source: null })}>Open mcp.json</Button>
          <Button ref={add} onClick={() => setForm({ id: null, text: '' })}>
            <Plus size={14} />
            Add server
          </Button>
        </div>
      }
    >
      {project !== null && <TrustNotice project={project} folder={project} always />}
      <ErrorText error={error ?? (reply?.ok === false ? reply.error.message : null)} />
      {form?.id === null && (
        <ServerForm
          label="New server"
          text=""
          command={(text) => ({ type: 'mcp.add', project, source: null, text })}
          onClose={closeForm}
        />
      )}
      <ExtensionList
        label="MCP servers"
        entries={reply && (reply.ok ? reply.value : [])}
        empty="None yet. Choose Add server, and paste an entry from Claude Desktop, Cursor or a server’s README."
        actions={actions}
        details={(server) =>
          form?.id === server.id ? (
            <ServerForm
              label={`Entry of ${server.name}`}
              text={form.text}
              command={(text) => ({ type: 'mcp.edit', ...placeOf(server), text })}
              onClose={closeForm}
            />
          ) : (
            <ServerDetails server={server} />
          )
        }
      />
    </ExtensionPage>
  )
}
