/** Joins MCP servers to a session: which tools its frame offers, and how it calls them. */

import { randomUUID } from 'node:crypto'
import { DEFAULT_KIND } from '../../shared/kinds.ts'
import { listsTool } from '../../shared/mcp.ts'
import { unlessAborted, within } from '../base/waiting.ts'
import type { Engine } from '../engine/engine.ts'
import { offerOf } from '../extensions/mcp/offer.ts'
import type { Server } from '../extensions/mcp/server.ts'
import type { Known } from '../extensions/mcp/servers.ts'
import type { Conversation } from '../kernel/conversation.ts'
import type { FurtherTools } from '../tools/further.ts'
import { mcpTools } from '../tools/mcp.ts'
import { oneLine } from '../workspace/excerpt.ts'
import { allowsTool, type Lineage } from './permissions.ts'
import type { Session } from './session.ts'

/** How long a task waits for a server, from the server's start. One that has failed before gets less. */
const WAIT_MS = 15_000
const RETRY_WAIT_MS = 5000

function serversOf({ host, folder, log }: Session): Known[] {
  const { project } = log.state
  return project === null || folder === null ? [] : host.mcp.list({ project, folder })
}

/** The MCP tools of the session's frame. */
export function offeredTo({ host, log }: Session): string[] {
  const { frameId } = log.state
  return (frameId !== null && host.store.frame(frameId).mcp?.tools) || []
}

export function mcpToolsOf(session: Session): FurtherTools {
  return mcpTools({
    offered: () => offeredTo(session),
    allows: (tool) => allowsTool(session.lineage, tool),
    servers: () => serversOf(session),
  })
}

/** Whether the kinds leave the session any tool of a server, which is otherwise not started for it. */
function reaches(lineage: Lineage, prefix: string): boolean {
  return lineage.every(
    ({ overlay: { tools, hide = [] } }) =>
      (!tools || listsTool(tools, prefix) || tools.some((name) => name.startsWith(prefix))) &&
      !listsTool(hide, prefix),
  )
}

function absenceOf({ name, state, failure, stderr }: Server): string {
  const lines = stderr.split('\n')
  const said = lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1)
  const why = failure ?? (state === 'starting' ? 'It is still starting.' : 'It was stopped.')
  return `The MCP server ${name} is left out of this conversation. ${why}${said ? ` It said: ${oneLine(said, 200)}` : ''}`
}

/**
 * What fits depends on the servers and the window, and neither is known when a prompt is logged. So a
 * conversation that the model has not yet answered goes on in a frame with its MCP tools.
 */
export async function offerMcpTools(
  session: Session,
  conversation: Conversation,
  engine: Engine,
  signal: AbortSignal,
  unpaused: () => Promise<void>,
): Promise<void> {
  const { frame, messages } = conversation
  if (frame.mcp || messages.some(({ role }) => role === 'assistant')) return
  const { log, lineage } = session
  const reachable = (): Known[] => serversOf(session).filter(({ prefix }) => reaches(lineage, prefix))
  const known = reachable()
  const tell = (text: string): void => log.record({ type: 'engine-notice', text })
  for (const { held, source } of known) if (held?.state === 'failed') tell(`${source}: ${held.note}`)
  if (!known.some(({ server }) => server)) return
  await unpaused()
  signal.throwIfAborted()
  // A pause can outlast an entry, or a project's trust.
  const servers = reachable().flatMap(({ server }) => server ?? [])

  // One that has listed its tools before starts when the model calls it.
  const unlisted = servers.filter(({ tools }) => tools === null)
  const starts = unlisted.map((server) => server.start().catch(() => null))
  const { window } = await engine.prepare(
    (event) => event.type === 'progress' && session.setProgress(event.progress),
    signal,
  )
  if (unlisted.some(({ state }) => state === 'starting')) session.setProgress({ phase: 'mcp' })
  await Promise.all(
    unlisted.map(({ startedAt, failure }, index) =>
      unlessAborted(
        within(
          Promise.resolve(starts[index]),
          startedAt + (failure ? RETRY_WAIT_MS : WAIT_MS) - performance.now(),
        ),
        signal,
      ),
    ),
  )
  for (const server of unlisted) if (server.tools === null) tell(absenceOf(server))

  const all = servers
    .flatMap(({ tools }) => tools?.map(({ spec }) => spec) ?? [])
    .filter(({ name }) => allowsTool(session.lineage, name))
  if (all.length === 0) return
  const { specs, offer } = offerOf(all, window)
  if (session.parent === null && log.state.kind === DEFAULT_KIND) session.host.mcp.lastOffered = specs
  conversation.restart(
    { type: 'tools-changed', off: log.state.toolsOff },
    { ...frame, id: randomUUID(), tools: [...frame.tools, ...specs], mcp: offer },
    messages.map((message) => ({ ...message, id: randomUUID() })),
  )
}
