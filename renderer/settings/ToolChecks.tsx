import { type ReactNode, useState } from 'react'
import { TOOL_NAMES } from '../../shared/kinds.ts'
import { MCP_PREFIX } from '../../shared/mcp.ts'

const ALL_MCP = `${MCP_PREFIX}*`

interface Props {
  label: string
  tools: string[]
  /** Resolves once the list is saved or refused. */
  onChange(tools: string[]): Promise<void>
}

export function ToolChecks({ label, tools, onChange }: Props): ReactNode {
  // A second tick must build on the first, even if that is not saved yet.
  const [saving, setSaving] = useState<string[] | null>(null)
  const ticked = saving ?? tools

  async function toggle(name: string): Promise<void> {
    const next = ticked.includes(name) ? ticked.filter((other) => other !== name) : [...ticked, name]
    setSaving(next)
    await onChange(next)
    // The stored value reaches the window with the next frame.
    requestAnimationFrame(() => setSaving((latest) => (latest === next ? null : latest)))
  }

  return (
    <fieldset className="tool-checks" aria-label={label}>
      {[...new Set([...TOOL_NAMES, ALL_MCP, ...tools])].map((name) => (
        <label key={name}>
          <input type="checkbox" checked={ticked.includes(name)} onChange={() => toggle(name)} />
          {name === ALL_MCP ? 'MCP tools' : name}
        </label>
      ))}
    </fieldset>
  )
}
