/** From a model's call to a server's tool, which then passes the same guardrails as any other. */

import { FlotillaError } from '../../shared/errors.ts'
import { MCP_CALL, MCP_SCHEMA, splitMcpName } from '../../shared/mcp.ts'
import type { JsonObject, ToolCall, ToolResult, ToolSpec } from '../../shared/messages.ts'
import { counted } from '../../shared/wording.ts'
import { isObject } from '../engine/profiles/json-call.ts'
import { parametersOf } from '../engine/profiles/parameters.ts'
import { meantBy } from '../extensions/mcp/names.ts'
import { resultOf } from '../extensions/mcp/result.ts'
import { fitted } from '../extensions/mcp/schema.ts'
import type { Server, ServerTool } from '../extensions/mcp/server.ts'
import type { Known } from '../extensions/mcp/servers.ts'
import { invalid } from '../guardrails/approval.ts'
import { oneLine } from '../workspace/excerpt.ts'
import { looseName } from './arguments.ts'
import type { FurtherTools } from './further.ts'
import type { Step, ToolContext } from './tool.ts'

export interface McpSession {
  /** The MCP tools of the session's frame. */
  offered(): string[]
  allows(tool: string): boolean
  servers(): Known[]
}

const ANY_OBJECT = { type: 'object' }

const schemaText = ({ name, description, parameters }: ToolSpec): string =>
  `${name}: ${description}\nArguments: ${JSON.stringify(parameters)}`

export function mcpTools(session: McpSession): FurtherTools {
  function serverOf(name: string): Server {
    const known = session.servers().filter(({ prefix, unread }) => unread || name.startsWith(prefix))
    const server = known.find((each) => each.server)?.server
    if (server) return server
    const meant = known.find(({ unread }) => !unread) ?? known[0]
    const why = meant ? (meant.held?.note ?? 'It is turned off.') : 'It has been removed.'
    throw new FlotillaError('input', `The MCP server ${splitMcpName(name).server} cannot be used. ${why}`)
  }

  async function find(name: string, signal: AbortSignal): Promise<ServerTool> {
    const server = serverOf(name)
    await server.ready(signal)
    const tool = server.tools?.find(({ spec }) => spec.name === name)
    if (tool) return tool
    throw new FlotillaError('input', `The MCP server ${server.name} no longer has the tool ${name}.`)
  }

  function unknown(given: string, meant: string[]): ToolResult {
    if (meant.length > 1) return invalid(`"${given}" is any of ${meant.join(', ')}. Give the whole name.`)
    return invalid(
      `There is no MCP tool "${given}". They are ${session.offered().filter(session.allows).join(', ')}.`,
    )
  }

  async function describe(given: string, signal: AbortSignal): Promise<ToolResult> {
    const usable = session.offered().filter(session.allows)
    const meant = meantBy(given, usable)
    const [name, other] = meant
    if (name && !other) {
      const text = `${schemaText((await find(name, signal)).spec)}\nCall it with ${MCP_CALL}.`
      return { status: 'ok', text, summary: 'loaded' }
    }
    const ofServer = usable.filter((each) => looseName(splitMcpName(each).server) === looseName(given))
    if (name || ofServer.length === 0) return unknown(given, meant)
    const text = ofServer.map((each) => splitMcpName(each).tool).join(', ')
    return { status: 'ok', text, summary: counted(ofServer.length, 'tool') }
  }

  async function prepare(name: string, given: JsonObject, context: ToolContext): Promise<Step | ToolResult> {
    const { spec, own, readOnly } = await find(name, context.signal)
    const args = fitted(given, spec.parameters) as JsonObject
    const missing = parametersOf(spec).filter((each) => each.required && !(each.name in args))
    if (missing.length > 0)
      return invalid(
        `Invalid call: it lacks ${missing.map((each) => each.name).join(', ')}.\n${schemaText(spec)}`,
      )
    const { signal, output: onProgress } = context
    async function act(): Promise<ToolResult> {
      // An approval can stay open while the entry or the project's trust changes.
      const server = serverOf(name)
      const call = (): Promise<JsonObject> => server.call(own, args, { signal, onProgress })
      const local = server.entry.transport === 'stdio'
      const answer = await (local ? context.track({ command: name }, signal, call) : call())
      const result = await resultOf(answer, (bytes) =>
        context.attachments.addImage(bytes, `${splitMcpName(name).tool}.png`, signal),
      )
      const hint = result.status === 'error' && result.text.includes('-32602') ? `\n${schemaText(spec)}` : ''
      return { ...result, text: server.redact(result.text) + hint }
    }
    const action = `call ${oneLine(own)} on ${splitMcpName(name).server}${readOnly ? ' (read-only, says the server)' : ''}`
    const input = Object.keys(args).length > 0 ? JSON.stringify(args, null, 2) : undefined
    return { intent: { access: null, action, input }, act }
  }

  return {
    realCall: (call) => realCall(call, session.offered()),
    async find(call, signal) {
      const offered = session.offered()
      if (offered.length === 0) return null
      const { name } = call
      if (offered.includes(name))
        return { name, prepare: (context) => prepare(name, call.arguments, context) }
      const given = String(call.arguments.tool ?? call.arguments.name ?? '')
      if (looseName(name) === looseName(MCP_SCHEMA)) return describe(given, signal)
      if (looseName(name) !== looseName(MCP_CALL))
        return meantBy(name, offered).length > 1 ? unknown(name, meantBy(name, offered)) : null
      const meant = meantBy(given, offered)
      return meant.length === 1
        ? invalid('Invalid call: arguments must be a JSON object.')
        : unknown(given, meant)
    },
  }
}

function realCall(call: ToolCall, offered: string[]): ToolCall {
  const wrapped = looseName(call.name) === looseName(MCP_CALL)
  const { tool, arguments: inner, ...beside } = call.arguments
  const [name, other] = meantBy(wrapped ? String(tool) : call.name, offered)
  const args = wrapped ? fitted(inner ?? beside, ANY_OBJECT) : call.arguments
  return name && !other && isObject(args) ? { ...call, name, arguments: args } : call
}
