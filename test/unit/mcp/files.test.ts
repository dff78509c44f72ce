// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of mcp.json
import { readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import {
  pastedEntries,
  withEnabled,
  withEntry,
  withoutEntry,
  writtenEntries,
} from '../../../main/extensions/mcp/document.ts'
import { readEntry } from '../../../main/extensions/mcp/entry.ts'
import { changeFile, listServers, userFile } from '../../../main/extensions/mcp/files.ts'
import { launchOf } from '../../../main/extensions/mcp/launch.ts'
import { fullName, prefixOf } from '../../../main/extensions/mcp/names.ts'
import { splitMcpName } from '../../../shared/mcp.ts'
import { makeFolders } from '../../support/folders.ts'

const RUNS = { seed: 20_261_225, numRuns: 200 }
const FILE = `// My servers
{
  "mcpServers": {
    // For notes
    "заметки": { "command": "npx", "args": ["-y", "notes",], }, // the old one
    /* At work */
    "docs": {
      "url": "https://example.test/mcp", // through the VPN
    },
  },
}
`
const pasted = (text: string) => pastedEntries(text)[0] ?? expect.unreachable()

function saved(bytes: Buffer | string) {
  const { dataDir, remove } = makeFolders()
  onTestFinished(remove)
  writeFileSync(userFile(dataDir), bytes)
  return { path: userFile(dataDir), listed: listServers(dataDir, null) }
}

test.for([
  ['comments and trailing commas', Buffer.from(FILE)],
  ['a BOM and CRLF', Buffer.from(`\uFEFF${FILE.replaceAll('\n', '\r\n')}`)],
  ['UTF-16', Buffer.from(`\uFEFF${FILE.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${FILE}`, 'utf16le').swap16()],
] as const)('a file with %s loads, and a change that is undone leaves every byte', async ([, bytes]) => {
  const { path, listed } = saved(bytes)
  expect(listed).toMatchObject([
    { name: 'заметки', held: null, entry: { target: 'npx', args: ['-y', 'notes'] } },
    { name: 'docs', held: null, entry: { transport: 'http' } },
  ])
  await changeFile(path, (text) => withEntry(text, pasted('"other": {"command": "x"}'), 'docs'))
  await changeFile(path, (text) => withEntry(text, writtenEntries(FILE)[1] ?? expect.unreachable(), 'other'))
  expect(readFileSync(path)).toEqual(bytes)
})

test.for([
  ['{"mcpServers": {\n"a": {"command": "x"}\n"b": {}}}', 'Line 3 needs a comma'],
  ['{"mcpServers": {\n"a": {"command": "C:\\Tools\\x"}}}', 'Line 2 has a single backslash'],
  ['{"mcpServers": {\n“a”: {}}}', 'Line 2 has something that is not JSON'],
  ['{"mcpServers": {"a": {"url": "x"},\n"a": {"url": "y"}}}', 'Line 2 names the server "a" a second time'],
  ['{\n"mcp_servers": {}}', 'Line 2: write "mcpServers"'],
  ['{"mcpServers": {\n\n"a": {"command": "x", "args": "-y"}}}', 'Line 3: the server "a" has a wrong "args"'],
  ['{"mcpServers": {\n"a": {"comand": "x"}}}', 'Line 2: the server "a" needs a "command" or a "url"'],
  [Buffer.from('{\n"é": 1}', 'latin1'), 'Line 2 has characters that cannot be read'],
] as const)('a faulty file names its line: %s', ([text, says]) => {
  expect(saved(text).listed).toMatchObject([
    { held: { state: 'failed', note: expect.stringContaining(says) } },
  ])
})

test.for([
  '{"globalShortcut": "", "mcpServers": {"memory": ENTRY}}',
  '```json\n{"servers": {"memory": ENTRY}}\n```',
  '"mcpServers": {"memory": ENTRY},',
  '// Mine\r\n\u00a0\u00a0"memory": ENTRY,\r\n',
  '{"memory": ENTRY}',
  'ENTRY',
])('a server can be pasted as %j', (form) => {
  const entry =
    '{"command": "npx", "args": ["-y", "@modelcontextprotocol/server-memory@latest"], "autoApprove": []}'
  const entries = pastedEntries(form.replace('ENTRY', entry))
  expect(entries.map((each) => [each.name, readEntry(each).target])).toEqual([['memory', 'npx']])
})

test('any series of changes keeps the comments between entries, and every other entry', () => {
  const step = fc.tuple(fc.constantFrom('put', 'remove', 'off'), fc.constantFrom('заметки', 'docs', 'new'))
  fc.assert(
    fc.property(
      fc.constantFrom(FILE, '', '// My servers', '{"other": 1}'),
      fc.array(step),
      (start, steps) => {
        const read = (text: string) =>
          new Map(writtenEntries(text).map((each) => [each.name, readEntry(each).disabled]))
        const expected = read(start)
        let text: string = start
        for (const [action, name] of steps) {
          if (action === 'put')
            text = withEntry(
              text,
              pasted(`"${name}": {\n"command": "x"}`),
              expected.has(name) ? name : undefined,
            )
          else if (!expected.has(name)) continue
          else text = action === 'off' ? withEnabled(text, name, false) : withoutEntry(text, name)
          if (action === 'remove') expected.delete(name)
          else expected.set(name, action === 'off')
        }
        expect(read(text)).toEqual(expected)
        for (const comment of start.match(/My servers|For notes|the old one|At work/g) ?? [])
          expect(text).toContain(comment)
      },
    ),
    RUNS,
  )
})

test('variables are filled in, and a server gets no key that its entry does not name', async () => {
  const { project, remove } = makeFolders({ '.env': 'NODE_OPTIONS=x' })
  onTestFinished(remove)
  vi.stubEnv('MY_TOKEN', 'made-up-token')
  vi.stubEnv('OTHER_TOKEN', 'made-up-too')
  onTestFinished(() => void vi.unstubAllEnvs())
  const launch = (entry: object) =>
    launchOf(readEntry(pasted(JSON.stringify({ a: entry }))), { home: project, folder: project })

  const { env, ...rest } = await launch({
    command: 'npx -y "two words"',
    args: ['${workspaceFolder}', '~/notes', '${NOT_SET:-3}', 'Authorization:${HEADER}', 8080],
    env: { HEADER: 'Bearer ${env:MY_TOKEN}' },
  })
  expect(rest).toMatchObject({
    target: 'npx',
    args: [
      '-y',
      'two words',
      project,
      join(homedir(), 'notes'),
      '3',
      'Authorization:Bearer made-up-token',
      '8080',
    ],
    secrets: ['made-up-token'],
  })
  expect(env.OTHER_TOKEN).toBeUndefined()
  await expect(launch({ url: 'http://${env:NOT_SET}/' })).rejects.toThrow('NOT_SET, which is not set')
  await expect(launch({ command: 'x', envFile: '.env' })).rejects.toThrow('where an agent can write')
})

test('any server and tool get a name that endpoints take, and different tools different names', () => {
  const name = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 80 }), fc.stringMatching(/^[a_. -]{0,4}$/))
  fc.assert(
    fc.property(name, name, name, (server, one, other) => {
      const prefix = prefixOf(server)
      const full = fullName(prefix, one)
      expect(full).toMatch(/^[\w-]{1,64}$/)
      expect(`mcp__${splitMcpName(full).server}__`).toBe(prefix)
      expect(full === fullName(prefix, other)).toBe(one === other)
    }),
    RUNS,
  )
})
