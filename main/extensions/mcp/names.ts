/** Names that every profile and endpoint takes: letters, digits, `_` and `-`, 64 at most. */

import { MCP_PREFIX } from '../../../shared/mcp.ts'
import { sha256 } from '../../base/bytes.ts'

const MAX_NAME = 64
const MAX_SERVER = 24

const marked = (start: string, original: string, max: number): string =>
  `${start.slice(0, max - 7)}-${sha256(original).slice(0, 6)}`

/** `mcp__SERVER__`. The server's part never holds `__`, so a name splits in one way. */
export function prefixOf(server: string): string {
  const plain = server.replace(/[^A-Za-z0-9-]+/g, '_').replace(/^_|_$/g, '')
  const sound = plain !== '' && plain.length <= MAX_SERVER && /^[ -~]+$/.test(server)
  return `${MCP_PREFIX}${sound ? plain : marked(plain || 'server', server, MAX_SERVER)}__`
}

/** It depends on nothing but the two names, so an approval or a rule always means the same tool. */
export function fullName(prefix: string, tool: string): string {
  const name = prefix + tool.replace(/[^\w-]/g, '_')
  return name === prefix + tool && tool !== '' && name.length <= MAX_NAME
    ? name
    : marked(name, tool, MAX_NAME)
}

/** The names that a model may mean, with or without the prefix and the server. */
export function meantBy(given: string, names: readonly string[]): string[] {
  if (names.includes(given)) return [given]
  const loose = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, '')
  const wanted = loose(given)
  return names.filter((name) => {
    const parts = name.split('__')
    return [0, 1, 2].some((from) => loose(parts.slice(from).join('')) === wanted)
  })
}
