/** MCP servers: how their tools are named, and what the window asks about them. */

import { z } from 'zod'
import { path } from './command-parts.ts'
import type { ExtensionEntry } from './extensions.ts'
import { textSchema } from './input-limits.ts'

/** A tool is `mcp__SERVER__TOOL`. */
export const MCP_PREFIX = 'mcp__'
/** The two tools through which a model reaches those that it knows only by name. */
export const MCP_SCHEMA = 'mcp-schema'
export const MCP_CALL = 'mcp-call'

export const MAX_MCP_FILE_BYTES = 1_000_000

export function isMcpTool(name: string): boolean {
  return name.startsWith(MCP_PREFIX)
}

/** Whether a rule or a kind can name MCP tools so: one tool, or a start and `*`. */
export function isMcpPattern(text: string): boolean {
  return /^mcp__([\w-]+__[\w-]+|[\w-]*\*)$/.test(text)
}

/** Whether a list of tools in a rule or a kind takes this one in. */
export function listsTool(list: readonly string[], tool: string): boolean {
  return list.some(
    (each) => each === tool || (isMcpTool(each) && each.endsWith('*') && tool.startsWith(each.slice(0, -1))),
  )
}

export function splitMcpName(name: string): { server: string; tool: string } {
  const [server = '', ...rest] = name.slice(MCP_PREFIX.length).split('__')
  return { server, tool: rest.join('__') }
}

/** What a frame offers of MCP. */
export interface McpOffer {
  /** Every tool that can be called, with its schema in the opening or not. */
  tools: string[]
  /** How many of them the model knows only by name. */
  named: number
  /** Estimates: what they add to the opening, and what they would with every schema. */
  tokens: number
  fullTokens: number
}

export interface McpServerView extends ExtensionEntry {
  /** The user has not turned it off. Null for a file that cannot be read, which has no entry to change. */
  enabled: boolean | null
  startable: boolean
  running: boolean
  /** As it last listed them. Null until it has run. */
  tools: { name: string; description: string; tokens: number }[] | null
  /** What its tools cost when the model sees only their names. */
  namedTokens: number
  /** The end of its standard error. */
  stderr: string
}

const project = path.nullable()
const entry = { project, source: z.string().min(1).max(32_768), name: z.string().max(1000) }
const text = textSchema('text', MAX_MCP_FILE_BYTES)

export const mcpCommands = [
  z.object({ type: z.literal('mcp.list'), project }),
  /** Adds what was pasted to a file, and starts it. Null is the user's. */
  z.object({ type: z.literal('mcp.add'), project, source: entry.source.nullable(), text }),
  /** An entry as it is written, from its name on. */
  z.object({ type: z.literal('mcp.read'), ...entry }),
  z.object({ type: z.literal('mcp.edit'), ...entry, text }),
  z.object({ type: z.literal('mcp.remove'), ...entry }),
  z.object({ type: z.literal('mcp.enable'), ...entry, on: z.boolean() }),
  z.object({ type: z.literal('mcp.restart'), ...entry }),
  /** Opens a file of servers outside the app. Null is the user's. */
  z.object({ type: z.literal('mcp.open'), project, source: entry.source.nullable() }),
] as const

export interface McpResults {
  'mcp.list': McpServerView[]
  'mcp.read': string
}
