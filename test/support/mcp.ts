import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { JsonObject } from '../../shared/messages.ts'

const PACKAGES = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol')

export const AWKWARD_SCHEMA: JsonObject = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  type: 'object',
  properties: {
    id: { anyOf: [{ type: 'string' }, { type: 'integer' }] },
    label: { anyOf: [{ type: 'string' }, { type: 'null' }], default: null },
    level: { enum: [1, 2, 3], default: 2 },
    items: { type: 'array', items: { $ref: '#/$defs/node' } },
    tags: { oneOf: [{ type: 'string' }, { type: 'array', items: { type: 'string' } }] },
    owner: { allOf: [{ $ref: '#/$defs/person' }], description: 'Who has it' },
    exact: { type: ['boolean', 'null'] },
    anything: true,
    rows: { type: 'array' },
  },
  required: ['id'],
  $defs: {
    person: {
      type: 'object',
      properties: { nickname: { type: 'string' }, age: { type: 'integer' } },
      required: ['nickname'],
    },
    node: { type: 'object', properties: { sort: { const: 'leaf' }, next: { $ref: '#/$defs/node' } } },
  },
}

export const AWKWARD_ARGUMENTS: JsonObject = {
  id: 7,
  label: '1.50',
  level: 3,
  items: [{ sort: 'leaf', next: { sort: 'leaf' } }],
  tags: ['a', 'b'],
  owner: { nickname: 'Ann' },
  exact: null,
}

export function referenceServer(name: 'everything' | 'filesystem', ...args: string[]) {
  return { command: process.execPath, args: [join(PACKAGES, `server-${name}`, 'dist', 'index.js'), ...args] }
}

/** The entry of `mcp-server.ts`, and what it has done so far. */
export function scriptedServer(folder: string, tools = 4) {
  const journal = join(folder, 'journal')
  const lines = (): string[] => (existsSync(journal) ? readFileSync(journal, 'utf8').trim().split('\n') : [])
  return {
    entry: {
      command: process.execPath,
      args: [join(import.meta.dirname, 'mcp-server.ts'), journal, `${tools}`],
    },
    lines,
    pids: (): number[] =>
      lines().flatMap((line) => (line.startsWith('started') ? Number(line.slice(8)) : [])),
  }
}

export function writeServers(folder: string, mcpServers: object, file = 'mcp.json'): void {
  writeFileSync(join(folder, file), JSON.stringify({ mcpServers }, null, 2))
}
