import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { revokeTrust, trustedProjects, trustOf } from '../../../main/extensions/trust.ts'
import { grantTrust, viewTrust } from '../../../main/extensions/trust-view.ts'
import { cli, jsonLines } from '../../support/cli.ts'
import { makeFolders } from '../../support/folders.ts'
import { eventsOf, settled, until } from '../../support/follow.ts'
import { startScriptedEndpoint } from '../../support/scripted-endpoint.ts'
import { calling } from '../../support/scripted-engine.ts'
import { hookedFleet, put, resultsOf, says } from './bench.ts'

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

test('the command line says what it left out, trusts on request, and names the hook that stopped a task', async ({
  onTestFinished,
}) => {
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
