import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { serveOnLoopback } from '../../support/loopback.ts'
import { referenceServer, writeServers } from '../../support/mcp.ts'
import { calling } from '../../support/scripted-engine.ts'
import { mcpBench, SOON } from './bench.ts'

/** The server would listen on every interface, at a port of its own choice. */
const ON_LOOPBACK = `import { Server } from 'node:net'
const { listen } = Server.prototype
Server.prototype.listen = function () {
  return listen.call(this, 0, '127.0.0.1', () => console.log(this.address().port))
}`

async function everythingOverHttp(legacy: boolean) {
  const { command, args } = referenceServer('everything', legacy ? 'sse' : 'streamableHttp')
  const preload = `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`
  const child = execa(command, ['--import', preload, ...args], { reject: false })
  onTestFinished(() => void child.kill('SIGKILL'))
  let port = Number.NaN
  while (Number.isNaN(port)) port = Number(/^\d+$/m.exec(String(await once(child.stdout, 'data')))?.[0])
  return { child, entry: { url: `http://127.0.0.1:${port}/${legacy ? 'sse' : 'mcp'}` } }
}

test.for(['stdio', 'HTTP', 'SSE'])(
  'server-everything gives text, resources, structure and an image over %s',
  SOON,
  async (way) => {
    const bench = mcpBench()
    const http = way === 'stdio' ? null : await everythingOverHttp(way === 'SSE')
    writeServers(bench.dataDir, { all: http?.entry ?? referenceServer('everything') })
    const session = bench.begin(
      'unrestricted',
      calling('mcp__all__get-sum', { a: 2, b: '3' }),
      calling('mcp__all__get-resource-links', {}),
      calling('mcp__all__get-resource-reference', { resourceType: 'Text', resourceId: 2 }),
      calling('mcp__all__get-structured-content', { location: 'Chicago' }),
      calling('mcp__all__get-structured-content', { location: 'Nowhere' }),
      calling('mcp__all__get-tiny-image', {}),
    )
    const [sum, links, resource, structured, wrong, image] = await bench.results(session)
    expect(sum?.text).toBe('The sum of 2 and 3 is 5.')
    expect(links?.text.match(/\[Link: /g)).toHaveLength(3)
    expect(resource?.text).toMatch(/\[Resource: .*\]\nResource 2/)
    expect(JSON.parse(structured?.text ?? '')).toHaveProperty('temperature')
    expect(wrong).toMatchObject({ status: 'error', text: expect.stringContaining('"Chicago"') })
    const [kept = expect.unreachable(image?.text)] = image?.images ?? []
    expect(await session.attachments.read(kept)).toHaveLength(kept.bytes)
    if (http === null) return

    bench.begin(session, calling('mcp__all__trigger-long-running-operation', { duration: 600, steps: 6000 }))
    await expect.poll(() => session.progress?.phase, SOON).toBe('tool')
    http.child.kill('SIGKILL')
    expect((await bench.results(session)).at(-1)).toMatchObject({
      status: 'error',
      text: expect.stringContaining('connection'),
    })
  },
)

test(
  'server-filesystem takes optional and nested arguments, and its change is in the history',
  SOON,
  async () => {
    const bench = mcpBench()
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a variable of mcp.json
    writeServers(bench.dataDir, { files: referenceServer('filesystem', '${workspaceFolder}') })
    const path = join(bench.project, 'a.txt')
    const session = bench.begin(
      'unrestricted',
      calling('mcp__files__write_file', { path, content: 'one\ntwo\n' }),
      calling('mcp__files__edit_file', { path, edits: [{ oldText: 'two', newText: 'three' }] }),
      calling('mcp__files__read_text_file', { path, head: 1, tail: null }),
      calling('mcp__files__read_text_file', { path: join(bench.dataDir, 'mcp.json') }),
    )
    const [, , head, outside] = await bench.results(session)
    expect([readFileSync(path, 'utf8'), head?.text, outside?.status]).toEqual([
      'one\nthree\n',
      'one',
      'error',
    ])
    expect(JSON.stringify(session.log.events().filter(({ type }) => type.startsWith('files-')))).toContain(
      'a.txt',
    )
  },
)

test('an HTTP server gets its headers, and one that refuses them says what to do', SOON, async () => {
  const bench = mcpBench()
  const heard: unknown[] = []
  const { url, stop } = await serveOnLoopback((request, response) => {
    heard.push(request.headers.authorization)
    response.writeHead(401).end()
  })
  onTestFinished(stop)
  writeServers(bench.dataDir, { web: { url, headers: { Authorization: 'Bearer made-up-token' } } })
  await bench.results(bench.begin('auto'))
  expect(heard).toEqual(['Bearer made-up-token'])
  expect(bench.fleet.mcp.views(null)).toMatchObject([
    { state: 'failed', note: expect.stringContaining('"headers"') },
  ])
})

test(
  'an HTTP server that has forgotten its client is greeted again, and the call runs once',
  SOON,
  async () => {
    const bench = mcpBench()
    const heard: string[] = []
    const { url, stop } = await serveOnLoopback(async (request, response) => {
      if (request.method !== 'POST') return void response.end()
      const { id, method } = (await json(request)) as { id?: number; method: string }
      const forgotten = method === 'tools/call' && !heard.includes(method)
      heard.push(method)
      if (forgotten || id === undefined) return void response.writeHead(forgotten ? 404 : 202).end()
      const greeting = {
        protocolVersion: '2025-06-18',
        capabilities: { tools: {} },
        serverInfo: { name: 'a', version: '1' },
      }
      const result = { ...greeting, tools: [{ name: 'ping' }], content: [{ type: 'text', text: 'Pong.' }] }
      response.writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': 'one' })
      response.end(JSON.stringify({ jsonrpc: '2.0', id, result }))
    })
    onTestFinished(stop)
    writeServers(bench.dataDir, { web: { type: 'streamable-http', url } })
    const results = await bench.results(bench.begin('unrestricted', calling('mcp__web__ping', {})))
    expect(results).toMatchObject([{ status: 'ok', text: 'Pong.' }])
    expect(heard.filter((method) => method === 'initialize')).toHaveLength(2)
  },
)
