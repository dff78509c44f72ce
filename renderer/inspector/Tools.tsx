import { Switch } from 'radix-ui'
import { type ReactNode, useId } from 'react'
import { isMcpTool, type McpOffer, splitMcpName } from '../../shared/mcp.ts'
import type { ToolSwitch } from '../../shared/pushes.ts'
import { act } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { Disclosure } from '../ui/Disclosure.tsx'
import { formatCount, plural } from '../ui/format.ts'

export function Tools({ session }: { session: string }): ReactNode {
  const tools = useStore(({ view }) => view?.tools)
  const mcp = useStore(({ view }) => view?.facts.mcp)
  if (!tools?.length) return null
  const groups = Map.groupBy(tools, ({ name }) => (isMcpTool(name) ? splitMcpName(name).server : ''))
  return (
    <section aria-label="Tools">
      <Disclosure name="Tools" value={`${tools.filter(({ on }) => on).length} of ${tools.length} on`}>
        {[...groups].map(([server, members]) => (
          <div key={server}>
            {server && <p className="hint truncate">MCP server {server}</p>}
            <ul className="tools">
              {members.map((tool) => (
                <Tool key={tool.name} session={session} {...tool} />
              ))}
            </ul>
          </div>
        ))}
        <p className="hint">A tool that is off is refused here and in every child.</p>
      </Disclosure>
      {mcp && <p className="hint">{describeCost(mcp)}</p>}
    </section>
  )
}

function describeCost({ tools, named, tokens, fullTokens }: McpOffer): string {
  const cost = `MCP: ${plural(tools.length, 'tool')} in ~${formatCount(tokens)} tokens`
  if (named === 0) return `${cost}.`
  const which = named === tools.length ? 'by name' : `${named} by name`
  return `${cost}, ${which}. With their schemas, ~${formatCount(fullTokens)}.`
}

function Tool({ session, name, on }: ToolSwitch & { session: string }): ReactNode {
  const id = useId()
  const unoffered = useStore(({ view }) => on && view?.facts.offered?.includes(name) === false)
  return (
    <li>
      <div className="row">
        <label className="grow truncate" htmlFor={id} title={name}>
          {isMcpTool(name) ? splitMcpName(name).tool : name}
        </label>
        <Switch.Root
          id={id}
          className="switch"
          checked={on}
          aria-describedby={unoffered ? `${id}-hint` : undefined}
          onCheckedChange={(on) => act({ type: 'session.set-tool', session, tool: name, on })}
        >
          <Switch.Thumb />
        </Switch.Root>
      </div>
      {unoffered && (
        <p className="hint" id={`${id}-hint`}>
          The model is offered it after a fresh start.
        </p>
      )}
    </li>
  )
}
