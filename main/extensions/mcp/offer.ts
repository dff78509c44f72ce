/** How MCP tools enter an opening: with their schemas while those fit a budget, else by name. */
import { MCP_CALL, MCP_SCHEMA, type McpOffer, splitMcpName } from '../../../shared/mcp.ts'
import type { ToolSpec } from '../../../shared/messages.ts'
import { estimateTokens } from '../../../shared/tokens.ts'
import { counted } from '../../../shared/wording.ts'

const WINDOW_SHARE = 0.1
const MAX_BUDGET = 10_000
/** Names are worth this much even in the smallest window. */
const MIN_NAMES_BUDGET = 400

const CALL: ToolSpec = {
  name: MCP_CALL,
  description: `Call a tool that ${MCP_SCHEMA} lists.`,
  parameters: {
    type: 'object',
    properties: {
      tool: { type: 'string' },
      arguments: { type: 'object', properties: {}, additionalProperties: true },
    },
    required: ['tool', 'arguments'],
  },
}

export function specTokens(specs: ToolSpec[]): number {
  return specs.reduce(
    (sum, spec) => sum + estimateTokens(JSON.stringify({ type: 'function', function: spec })),
    0,
  )
}

function byServer(specs: ToolSpec[]): [string, ToolSpec[]][] {
  return [...Map.groupBy(specs, ({ name }) => splitMcpName(name).server)]
}

function listing(specs: ToolSpec[]): string {
  const names = (tools: ToolSpec[]): string => tools.map(({ name }) => splitMcpName(name).tool).join(', ')
  return byServer(specs)
    .map(([server, tools]) => `${server}: ${names(tools)}`)
    .join('; ')
}

export function namedCost(specs: ToolSpec[]): number {
  return estimateTokens(listing(specs))
}

/** The tools through which the model loads and calls `named`. With too many even to name, it is told of their servers. */
function gateway(named: ToolSpec[], budget: number): ToolSpec[] {
  if (named.length === 0) return []
  const servers = byServer(named).map(([server, { length }]) => `${server} (${counted(length, 'tool')})`)
  const description =
    namedCost(named) <= Math.max(budget, MIN_NAMES_BUDGET)
      ? `Show what one of these tools does and takes, before ${MCP_CALL}. By server, ${listing(named)}.`
      : `Given a server, list its tools. Given a tool, show what it takes, before ${MCP_CALL}. Servers: ${servers.join(', ')}.`
  const parameters = { type: 'object', properties: { tool: { type: 'string' } }, required: ['tool'] }
  return [{ name: MCP_SCHEMA, description, parameters }, CALL]
}

/** The cheapest servers keep their schemas. The same tools and window always give the same opening. */
export function offerOf(all: ToolSpec[], window: number): { specs: ToolSpec[]; offer: McpOffer } {
  const budget = Math.min(window * WINDOW_SHARE, MAX_BUDGET)
  const servers = byServer(all)
    .map(([, tools]) => tools)
    .sort((a, b) => specTokens(a) - specTokens(b))
  for (let whole = servers.length; ; whole--) {
    const named = servers.slice(whole).flat()
    const specs = [...servers.slice(0, whole).flat(), ...gateway(named, budget)]
    const tokens = specTokens(specs)
    if (tokens > budget && whole > 0) continue
    const tools = all.map(({ name }) => name)
    return { specs, offer: { tools, named: named.length, tokens, fullTokens: specTokens(all) } }
  }
}
