/** A stdio MCP server that misbehaves on request. Its arguments: a file to note what happens in, and how many tools to have. */
import { spawn } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { AWKWARD_SCHEMA } from './mcp.ts'

const [journal = '', count = '4'] = process.argv.slice(2)
const note = (line: string): void => appendFileSync(journal, `${line}\n`)
const send = (message: object): boolean =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)

const EMPTY = { type: 'object' }
const tools = [
  {
    name: 'mirror',
    description: 'Gives its arguments back.',
    inputSchema: AWKWARD_SCHEMA,
    annotations: { readOnlyHint: true },
  },
  { name: 'hang', description: 'Never answers.', inputSchema: EMPTY },
  { name: 'die', description: 'Ends the server.', inputSchema: EMPTY },
  {
    name: 'linger',
    description: 'Starts a daemon, and from then on ignores every request to end.',
    inputSchema: EMPTY,
  },
  ...Array.from({ length: Number(count) - 4 }, (_, index) => ({
    name: `list_things_${index}`,
    description:
      'Lists the things of a collection that match a filter, a page at a time, with the newest first.',
    inputSchema: AWKWARD_SCHEMA,
  })),
]

note(`started ${process.pid}`)
process.stdout.write('A banner that is not JSON\n')
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  const answer = (result: object): boolean => send({ id, result })
  if (method === 'notifications/cancelled') note('cancelled')
  if (method === 'initialize')
    answer({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 't', version: '1' },
    })
  if (method === 'tools/list')
    answer(params?.cursor ? { tools: tools.slice(2) } : { tools: tools.slice(0, 2), nextCursor: 'rest' })
  if (method !== 'tools/call') return
  note(`called ${params.name}`)
  if (params.name === 'die') {
    process.stderr.write(`It all went wrong with ${process.env.API_KEY}\n`)
    process.exit(3)
  }
  if (params.name === 'linger') {
    note(`started ${spawn('sleep', ['999'], { detached: true, stdio: 'ignore' }).pid}`)
    process.on('SIGTERM', () => {})
  }
  if (params.name !== 'hang') answer({ content: [], structuredContent: params.arguments })
})
