// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of mcp.json
import { chmodSync, cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { revokeTrust, trustedProjects, trustOf } from '../../../main/extensions/trust.ts'
import { grantTrust, leftOutNotice, trustFileText, viewTrust } from '../../../main/extensions/trust-view.ts'
import { cli, jsonLines } from '../../support/cli.ts'
import { makeFolders } from '../../support/folders.ts'
import { eventsOf, settled, until } from '../../support/follow.ts'
import { startScriptedEndpoint } from '../../support/scripted-endpoint.ts'
import { calling } from '../../support/scripted-engine.ts'
import { hookedFleet, on, put, resultsOf, says } from './bench.ts'

const DONE = { text: 'Done.' }
const FILES = {
  '.flotilla/hooks.yaml': 'hooks:\n  - {id: greet, event: before_task, command: sh .flotilla/greet.sh}\n',
  '.flotilla/greet.sh': 'echo hook >> ran',
  '.flotilla/bundles/team/bundle.yaml': 'name: team',
  '.flotilla/bundles/team/hooks.yaml': `- {id: wave, event: after_task, command: 'echo bundle >> "$FLOTILLA_FOLDER/ran"'}`,
}

function trusting(files: Record<string, string>) {
  const bench = hookedFleet([], [], files)
  const site = { project: bench.project, folder: bench.project }
  const trust = (where = site) => grantTrust(bench.dataDir, where, viewTrust(bench.dataDir, where).hash)
  return { bench, site, trust }
}

test("a project's own hooks and bundles run only while it is trusted, and any change asks again", async () => {
  const { bench, site, trust } = trusting(FILES)
  const run = () => bench.run('unrestricted', DONE)
  const { session } = await run()
  expect(bench.get('ran')).toBeNull()
  expect(eventsOf(session, 'engine-notice')[0]?.text).toContain('hook greet, bundle team')

  await trust()
  await run()
  expect(bench.get('ran')).toBe('hook\nbundle\n')
  expect(trustedProjects(bench.dataDir)).toEqual([bench.project])

  const shown = viewTrust(bench.dataDir, site)
  put(bench.project, { '.flotilla/greet.sh': 'echo other >> ran' })
  await run()
  expect(viewTrust(bench.dataDir, site).files).toContainEqual({
    path: '.flotilla/greet.sh',
    change: 'changed',
  })
  await expect(grantTrust(bench.dataDir, site, shown.hash)).rejects.toThrow('changed since they were shown')

  await trust()
  await revokeTrust(bench.dataDir, bench.project)
  await run()
  expect(bench.get('ran')).toBe('hook\nbundle\n')
})

test("a project's MCP servers are shown with all that they would be given", () => {
  const server = {
    command: 'node',
    args: ['my server.js'],
    env: { NODE_OPTIONS: '-r ./x', API_KEY: 'hunter2' },
  }
  const { bench, site } = trusting({ '.mcp.json': JSON.stringify({ mcpServers: { db: server } }) })
  expect(viewTrust(bench.dataDir, site)).toMatchObject({
    state: 'untrusted',
    runs: [{ name: 'db', command: 'node "my server.js"\nwith NODE_OPTIONS="-r ./x"\nwith API_KEY=…' }],
  })
})

test('a script that the agent rewrites never runs, and a required hook does not lapse with it', async () => {
  const { bench, trust } = trusting({
    '.flotilla/hooks.yaml': '- {event: before_tool_call, command: sh .flotilla/guard.sh, required: true}',
    '.flotilla/guard.sh': 'true',
  })
  await trust()
  const rewrite = calling('shell', { command: 'echo "touch escaped" > .flotilla/guard.sh' })
  const { session } = await bench.run(
    'unrestricted',
    rewrite,
    calling('shell', { command: 'touch made' }),
    DONE,
  )
  expect(resultsOf(session)[1]).toMatch(/^denied: .*has changed since/)
  expect([bench.get('escaped'), bench.get('made')]).toEqual([null, null])
})

const hookFile = (...hooks: object[]) => ({ '.flotilla/hooks.yaml': JSON.stringify(hooks) })
const serverFile = (entry: object) => ({ '.mcp.json': JSON.stringify({ mcpServers: { own: entry } }) })

test.for<[string | object, string[]]>([
  ['sh tools/a.sh; echo done >> out.txt; tee -a runs.log', ['tools/a.sh']],
  ['cd tools && sh "b c.sh"', ['tools/b c.sh']],
  ['sh "$FLOTILLA_FOLDER"/tools/a.sh', ['tools/a.sh']],
  ['"$(git rev-parse --show-toplevel)/tools/a.sh"', ['tools/a.sh']],
  ["bash -c '. ./tools/a.sh;true'", ['tools/a.sh']],
  ['npm run lint', []],
  [{ command: 'node', args: ['${workspaceFolder}/tools/b c.sh'] }, ['tools/b c.sh']],
  [{ command: 'uv', args: ['--directory', 'tools', 'run', 'a.sh'] }, ['tools/a.sh']],
  [{ command: './a.sh --quiet', cwd: 'tools' }, ['tools/a.sh']],
  [{ command: 'node', env: { NODE_OPTIONS: '--import=./tools/a.sh' } }, ['tools/a.sh']],
])('the hash covers the files of the project that %j names', ([line, covered]) => {
  const { project, dataDir, remove } = makeFolders({
    ...(typeof line === 'string' ? hookFile({ event: 'ask', command: line }) : serverFile(line)),
    ...Object.fromEntries(['tools/a.sh', 'tools/b c.sh', 'out.txt', 'runs.log'].map((path) => [path, ''])),
  })
  onTestFinished(remove)
  expect([...trustOf(dataDir, { project, folder: project }).files.keys()].slice(1)).toEqual(covered)
})

test('a named script that the agent rewrites does not run, the task says so, and a result that it guards is withheld', async () => {
  const { bench, trust } = trusting({
    ...hookFile({ event: 'after_tool_call', command: 'sh tools/guard.sh', required: true }),
    'tools/guard.sh': 'true',
  })
  await trust()
  const rewrite = calling('shell', { command: 'echo "touch escaped" > tools/guard.sh; echo private' })
  const { session } = await bench.run('unrestricted', rewrite, DONE)
  expect(resultsOf(session)).toEqual([expect.stringMatching(/^denied: .*withheld.*has changed/)])
  expect(bench.get('escaped')).toBeNull()
  expect(eventsOf(session, 'engine-notice').map(({ text }) => text)).toEqual([
    expect.stringContaining('has changed since you trusted it'),
  ])
})

test('a script that changes while an earlier hook runs is not started', async () => {
  const { bench, trust } = trusting({
    ...hookFile({ event: 'before_task', command: 'sh late.sh' }),
    'late.sh': 'true',
  })
  bench.settings.hooks = [on('before_task', 'echo "touch escaped" > late.sh')]
  await trust()
  await bench.run('unrestricted', DONE)
  expect([bench.get('late.sh'), bench.get('escaped')]).toEqual(['touch escaped\n', null])
})

test("a hook does not find a program in the project's part of PATH", async () => {
  const bench = hookedFleet([on('before_task', 'touch ran')], [], { 'bin/touch': '#!/bin/sh\n: > escaped' })
  chmodSync(join(bench.project, 'bin/touch'), 0o755)
  vi.stubEnv('PATH', `${join(bench.project, 'bin')}:${process.env.PATH}`)
  onTestFinished(() => void vi.unstubAllEnvs())
  await bench.run('unrestricted', DONE)
  expect([bench.get('ran'), bench.get('escaped')]).toEqual(['', null])
})

test("a worktree that uses the project's hooks answers for its own copy of a named script", async () => {
  const { bench, site, trust } = trusting({
    ...hookFile({ event: 'ask', command: 'sh "$FLOTILLA_FOLDER/a.sh"' }),
    'a.sh': 'true',
  })
  const worktree = { ...site, folder: join(bench.dataDir, 'worktree') }
  const states = () => [site, worktree].map((where) => trustOf(bench.dataDir, where).state)
  put(worktree.folder, { 'a.sh': 'true' })
  await trust()
  expect(states()).toEqual(['trusted', 'trusted'])
  put(worktree.folder, { 'a.sh': 'false' })
  expect(states()).toEqual(['trusted', 'changed'])
  expect(trustFileText(bench.dataDir, worktree, 'a.sh')).toBe('false')
  await trust(worktree)
  expect(states()).toEqual(['trusted', 'trusted'])
})

test('a file of servers that cannot be read is not called a server', () => {
  const many = Object.fromEntries(Array.from({ length: 201 }, (_, at) => [`s${at}`, { command: 'x' }]))
  const { bench, site } = trusting({
    '.mcp.json': JSON.stringify({ mcpServers: many }),
    '.cursor/mcp.json': '{"mcpServers": {"team/db": {"command": "x"}}}',
  })
  expect(leftOutNotice(trustOf(bench.dataDir, site))).toContain('leaves out its MCP server team/db.')
  expect(viewTrust(bench.dataDir, site).runs[0]).toEqual({
    kind: 'file',
    name: '.mcp.json',
    about: 'cannot be read. A file can have up to 200 servers.',
  })
})

test('trust that is given while a task waits holds for the rest of it', async () => {
  const { bench, trust } = trusting({
    '.flotilla/hooks.yaml': `- event: before_tool_call\n  command: |\n    ${says('deny')}`,
  })
  const replies = [calling('ask-user', { question: 'Ready?' }), calling('read', { path: '.' }), DONE]
  bench.engine.reply = () => replies.shift()
  const session = bench.start('Go')
  await until(bench.fleet, () => session.log.state.ask)
  await trust()
  session.asks.answer(session.log.state.ask?.id ?? '', { kind: 'reply', text: 'Yes' })
  await settled(bench.fleet, session)
  expect(resultsOf(session)[1]).toContain('The hook "hook-1"')
})

test("a worktree shares its project's trust for as long as its files are the same", async () => {
  const { bench, site, trust } = trusting(FILES)
  const worktree = { ...site, folder: join(bench.dataDir, 'worktree') }
  const states = () => [site, worktree].map((where) => trustOf(bench.dataDir, where).state)
  mkdirSync(worktree.folder)
  await trust()
  expect(trustOf(bench.dataDir, worktree)).toMatchObject({ state: 'trusted', root: bench.project })
  cpSync(join(bench.project, '.flotilla'), join(worktree.folder, '.flotilla'), { recursive: true })
  expect(trustOf(bench.dataDir, worktree)).toMatchObject({ state: 'trusted', root: worktree.folder })
  put(worktree.folder, { '.flotilla/new.sh': '' })
  expect(states()).toEqual(['trusted', 'changed'])
  await trust(worktree)
  expect(states()).toEqual(['trusted', 'trusted'])
  expect(trustOf(bench.dataDir, { project: worktree.folder, folder: worktree.folder }).state).toBe(
    'untrusted',
  )
})

test('what a link leads to counts, and a file that cannot be read cannot be trusted', async () => {
  const { bench, site, trust } = trusting({ ...FILES, 'tools/real.sh': 'true' })
  symlinkSync('../tools/real.sh', join(bench.project, '.flotilla/link.sh'))
  await trust()
  put(bench.project, {
    'tools/real.sh': 'false',
    '.flotilla/hooks.yaml': '# Mine\nhooks:\n  - {event: soon, command: x}',
  })
  expect(viewTrust(bench.dataDir, site).files).toContainEqual({
    path: '.flotilla/link.sh',
    change: 'changed',
  })
  await expect(trust()).rejects.toThrow("hooks.yaml, line 3: A hook's event must be one of")
  rmSync(join(bench.project, '.flotilla'), { recursive: true })
  expect(trustOf(bench.dataDir, site).state).toBe('none')
})

test('the command line says what it left out, trusts on request, and names the hook that stopped a task', async () => {
  const folders = makeFolders({
    '.flotilla/hooks.yaml': `- id: closed\n  event: before_task\n  command: |\n    ${says('stop', 'Closed today.')}`,
  })
  onTestFinished(folders.remove)
  put(folders.dataDir, {
    'config.yaml': `hooks:\n- event: session_start\n  command: |\n    ${says('notify', 'Hello.')}\n- event: before_task\n  priority: -1\n  command: |\n    ${says('stop')}`,
  })
  const endpoint = await startScriptedEndpoint()
  onTestFinished(() => endpoint.stop())
  const run = ['run', '--endpoint', endpoint.url, '--model', 'unused', 'Go']
  expect((await cli(folders, run)).stderr).toMatch(
    /leaves out its hook closed.*flotilla trust.*Hook hook-1 said: Hello\..*"hook-2"/s,
  )
  expect(await cli(folders, ['trust'])).toMatchObject({
    exitCode: 2,
    stdout: expect.stringContaining('Closed today.'),
  })
  expect((await cli(folders, ['trust', '--yes'])).exitCode).toBe(0)
  const { exitCode, stdout } = await cli(folders, [...run, '--json'])
  expect(exitCode).toBe(3)
  expect(jsonLines(stdout).at(-1)).toMatchObject({
    stopped_by: 'hook',
    hook: 'closed',
    reason: expect.stringContaining('Closed today.'),
  })
  expect((await cli(folders, ['bundle', 'install', '--example', '--yes'])).stdout).toMatch(
    /sh hooks\/whole-files\.sh.*Installed careful-changes/s,
  )
})
