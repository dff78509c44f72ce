import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type McpServerView, splitMcpName } from '../../shared/mcp.ts'
import { dotted, formatCount, plural, revealHidden } from '../ui/format.ts'
import { ScrollBox } from '../ui/ScrollBox.tsx'

export function ServerDetails({ server }: { server: McpServerView }): ReactNode {
  const { name, state, running, tools, namedTokens, stderr } = server
  const [open, setOpen] = useState(false)
  const status =
    state === 'starting' ? 'Starting…' : state === 'loaded' && (running ? 'Running' : 'Not running')
  if (!status && !tools && !stderr) return null
  return (
    <div className="mcp-details">
      {tools?.length ? (
        <button
          type="button"
          className="mcp-summary hint"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          {dotted(status, plural(tools.length, 'tool'), `${formatCount(namedTokens)} tokens by name alone`)}
          <ChevronRight className="chevron" size={12} />
        </button>
      ) : (
        status && (
          <p className="hint">
            {dotted(status, tools ? 'No tools' : state === 'loaded' && 'Start it to see its tools')}
          </p>
        )
      )}
      {open && tools && (
        <ul className="mcp-tools" aria-label={`Tools of ${name}`}>
          {tools.map((tool) => (
            <li key={tool.name} className="row">
              <code title={tool.name}>{splitMcpName(tool.name).tool}</code>
              <span className="hint grow truncate" title={tool.description}>
                {revealHidden(tool.description.replace(/\s+/g, ' '))}
              </span>
              <span className="hint">{formatCount(tool.tokens)}</span>
            </li>
          ))}
        </ul>
      )}
      {stderr && (state === 'failed' || open) && (
        <ScrollBox className="mcp-stderr" label={`Standard error of ${name}`}>
          <pre>{stderr}</pre>
        </ScrollBox>
      )}
    </div>
  )
}
