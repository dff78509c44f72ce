import { isMcpTool, MCP_CALL, MCP_SCHEMA } from './mcp.ts'
import type { ToolCall } from './messages.ts'

/** The argument that says most about a call, for its one-line row. */
export function callSubject({ name, arguments: args }: ToolCall): string {
  if (isMcpTool(name)) return Object.keys(args).length > 0 ? JSON.stringify(args) : ''
  if (name === MCP_CALL || name === MCP_SCHEMA)
    return [args.tool, JSON.stringify(args.arguments)].filter(Boolean).join(' ')
  if (name === 'job') return [args.action, args.id].filter((part) => part != null).join(' ')
  if (name === 'look') return [args.image ?? args.path, args.question].filter(Boolean).join(': ')
  if (name === 'memory') return [args.action, args.text].filter((part) => part != null).join(': ')
  const subject =
    args.command ?? args.pattern ?? args.question ?? args.task ?? args.text ?? args.path ?? args.glob
  return typeof subject === 'string' ? subject : ''
}
