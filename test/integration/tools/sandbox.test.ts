import { once } from 'node:events'
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createBench } from '../../unit/tools/bench.ts'
import { PATIENCE, STAYERS } from './processes.ts'
import { processesWith, repositoryBench, sandboxBench, unread, withShortcuts } from './sandbox-bench.ts'

const CHECK = { signal: new AbortController().signal, maxChars: 10_000, maxTokens: 100_000, output() {} }
const connect = (where: string): string =>
  `node -e 'net.connect(${where}).on("data", (data) => console.log(String(data)))'`

async function greeter(where: { path: string } | { host: string; port: 0 }) {
  const server = createServer((socket) => socket.end('hello')).listen(where)
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return server
}

test('a command writes in the project with no approval, and nowhere else', async () => {
  const bench = sandboxBench()
  symlinkSync('../home', join(bench.project, 'link'))
  await bench.sh('echo made > inside')
  for (const path of ['../outside', '~/outside', 'link/outside']) {
    expect(await bench.run('shell', { command: `echo x > ${path}` })).toMatchObject({
      status: 'error',
      text: expect.stringMatching(/The sandbox allows writing only.*unsandboxed: true/),
      sandbox: { on: true, obstacle: 'write' },
    })
  }
  expect([bench.get('inside'), bench.asks]).toEqual(['made\n', []])
  expect(readdirSync(join(bench.root, 'home'))).toEqual(['.gitconfig'])
  expect(existsSync(join(bench.root, 'outside'))).toBe(false)
})

test('a project under /tmp works, and its neighbours are out of reach', async () => {
  const bench = withShortcuts(createBench())
  bench.put('../neighbour', 'x')
  expect(await bench.sh('touch made; ls ..')).toBe('мой проект\n')
  expect((await bench.run('shell', { command: 'touch ../outside' })).status).toBe('error')
  expect(readdirSync(bench.project)).toEqual(['made'])
})

test('a server outside is reached only when the user approves, or the project allows the network', async () => {
  const bench = sandboxBench()
  const { port } = (await greeter({ host: '127.0.0.1', port: 0 })).address() as AddressInfo
  const command = connect(`${port}, "127.0.0.1"`)
  expect(await bench.run('shell', { command })).toMatchObject({
    status: 'error',
    sandbox: { obstacle: 'loopback' },
  })
  expect(await bench.run('shell', { command, unsandboxed: true })).toMatchObject({
    text: 'hello\n',
    sandbox: { on: false, cause: 'requested' },
  })
  expect(bench.asks).toMatchObject([{ action: expect.stringContaining('outside the sandbox') }])
  bench.allowances = { ...bench.allowances, network: true }
  expect(await bench.sh(command)).toBe('hello\n')
})

test('a socket that a program outside listens on is out of reach', async () => {
  const bench = sandboxBench()
  const path = join(bench.root, 'agent.sock')
  await greeter({ path })
  const command = connect(JSON.stringify(path))
  expect((await bench.run('shell', { command })).status).toBe('error')
  expect((await bench.run('shell', { command, unsandboxed: true })).text).toBe('hello\n')
})

test("the next command sees a job's server, its process and /tmp, and another session does not", async () => {
  const bench = sandboxBench()
  const serve = `net.createServer((s) => s.end("hello")).listen(8123, "127.0.0.1", () => fs.writeFileSync("/tmp/pid", String(process.pid)))`
  await bench.run('shell', { command: `node -e '${serve}'`, background: true })
  expect(await bench.sh(`until [ -s /tmp/pid ]; do sleep 0.05; done; ${connect('8123, "127.0.0.1"')}`)).toBe(
    'hello\n',
  )
  const other = createBench('auto', bench.root)
  const { text } = await other.run('shell', { command: `cat /tmp/pid; ${connect('8123, "127.0.0.1"')}` })
  expect(text).toMatch(/No such file.*ECONNREFUSED/s)
  await bench.sh('kill $(cat /tmp/pid)')
  expect((await bench.run('job', { action: 'wait' })).summary).toBe('exit code 143')
})

test('npm runs a test suite that starts its own server', async () => {
  const bench = sandboxBench()
  bench.put('package.json', '{"scripts": {"test": "node server.test.mjs"}}')
  bench.put(
    'server.test.mjs',
    `import { createServer } from 'node:http'
    const server = createServer((_, response) => response.end('served')).listen(0, 'localhost', async () => {
      console.log(await (await fetch('http://localhost:' + server.address().port)).text())
      server.close()
    })`,
  )
  expect(await bench.sh('npm install && npm test')).toContain('served')
  expect(readdirSync(join(bench.root, 'home'))).toEqual(['.gitconfig'])
})

test('git works in a repository, whose hooks and config stay as they were', async () => {
  const bench = await repositoryBench()
  const [config, before] = [bench.get('.git/config'), readdirSync(bench.project)]
  await bench.sh(
    'git switch -c next && echo two >> a.txt && git stash && git stash pop && git add -A && git commit -m Second',
  )
  expect(await bench.git('log', '-1', '--format=%s %an')).toBe('Second Ada')
  for (const command of ['git config core.pager less', 'touch .git/hooks/pre-commit', 'mv .git moved'])
    expect(await bench.run('shell', { command: unread(command) })).toMatchObject({
      status: 'error',
      sandbox: { obstacle: expect.any(String) },
    })
  expect([bench.get('.git/config'), readdirSync(bench.project)]).toEqual([config, before])
})

test('git commit works in a worktree in the data folder, whose pointers and neighbours are out of reach', async () => {
  const main = await repositoryBench()
  const folder = join(main.dataDir, 'worktrees/one')
  await main.git('worktree', 'add', '-b', 'one', folder)
  main.put('../мои данные/config.yaml', 'private')
  main.put('.env', 'KEY=private')
  const bench = withShortcuts(createBench('auto', main.root, folder))
  await bench.sh('echo two > b.txt && git add -A && git commit -m Second')
  expect(await main.git('log', '-1', '--format=%s', 'one')).toBe('Second')
  const own = join(main.project, '.git/worktrees/one')
  for (const path of [
    '.git',
    `${own}/commondir`,
    `${own}/gitdir`,
    `${own}/../../config`,
    `${main.project}/a.txt`,
  ])
    expect((await bench.run('shell', { command: `echo x > '${path}'` })).status, path).toBe('error')
  expect(
    (await bench.run('shell', { command: `cat ../../config.yaml '${main.project}/.env'` })).text,
  ).not.toContain('private')
  await bench.sh(`echo '[core]' > '${own}/config.worktree'`)
  expect(existsSync(join(own, 'config.worktree'))).toBe(false)
})

test('a .git file that points at another repository opens nothing', async () => {
  const other = await repositoryBench()
  const folder = join(other.root, 'plain')
  const bench = createBench('auto', other.root, folder)
  bench.put('.git', `gitdir: ${other.project}/.git\n`)
  expect((await bench.run('shell', { command: `touch '${other.project}/.git/x'` })).status).toBe('error')
})

test('.flotilla cannot be changed, and a protected path that a command creates is set aside', async () => {
  const bench = await repositoryBench()
  const made = await bench.run('shell', { command: unread('mkdir .flotilla; echo .. > .git/commondir') })
  expect(made.text).toMatch(/is now \.git\/commondir\.blocked-\d+, \.flotilla\.blocked-\d+\./)
  bench.put('.flotilla/hooks.yaml', 'mine')
  expect((await bench.run('shell', { command: unread('echo x > .flotilla/hooks.yaml') })).status).toBe(
    'error',
  )
  expect(bench.get('.flotilla/hooks.yaml')).toBe('mine')
})

test('a command can begin a repository, but not one with hooks', async () => {
  const [plain, hooked] = [sandboxBench(), sandboxBench()]
  expect(
    await plain.sh('git init -q && git config user.name Bo && git commit -q --allow-empty -m First'),
  ).not.toContain('sandbox')
  await hooked.sh(unread('git init -q && touch .git/hooks/pre-commit && git config core.pager less'))
  expect(['hooks', 'config', 'HEAD'].map((name) => existsSync(join(hooked.project, '.git', name)))).toEqual([
    false,
    false,
    true,
  ])
})

test('keys, secret files and secret variables are hidden until the project allows them', async () => {
  const bench = await repositoryBench()
  bench.put('test/tracked.pem', 'fixture\n')
  await bench.git('add', '-A')
  const files = [
    '../home/.ssh/id_ed25519',
    '../home/.netrc',
    '../home/.config/gh/hosts.yml',
    '.env',
    'api/.env.local',
  ]
  for (const file of files) bench.put(file, `private ${file}\n`)
  vi.stubEnv('SHOP_API_TOKEN', 'private variable')
  const command = `cat test/tracked.pem ${files.join(' ')} 2>/dev/null; echo $SHOP_API_TOKEN`
  expect(await bench.sh(command)).toMatch(
    /^fixture\n\n\[Exit code 0\. The sandbox hides \.env, \.env\.local, SHOP_API_TOKEN\./,
  )
  await bench.sh('echo own > made.key')
  expect(await bench.sh('cat made.key')).toBe('own\n')
  bench.allowances = { ...bench.allowances, secrets: true, readable: ['~/.netrc'] }
  expect(await bench.sh(command)).toBe(
    'fixture\nprivate ../home/.netrc\nprivate .env\nprivate api/.env.local\nprivate variable\n',
  )
})

test('a secret stays hidden once git add has recorded it as empty', async () => {
  const bench = await repositoryBench()
  bench.put('.env', 'KEY=private\n')
  await bench.sh('git add -A')
  expect(await bench.sh('git commit -am Second; cat .env; git show HEAD:.env')).not.toContain('private')
})

test('build caches and allowed folders can be written, but no programs beside them', async () => {
  const bench = sandboxBench()
  for (const folder of ['.cargo/registry', '.cargo/bin', '.npm/_cacache', '.npm/_npx', 'shared'])
    mkdirSync(join(bench.root, 'home', folder), { recursive: true })
  bench.allowances = { ...bench.allowances, writable: ['~/shared', bench.dataDir, '/no/such/folder'] }
  const command = `cd; for f in .cargo .cargo/* .npm/* shared '${bench.dataDir}'; do touch "$f/x" 2>/dev/null && echo "$f"; done; true`
  expect(await bench.sh(command)).toBe('.cargo/registry\n.npm/_cacache\nshared\n')
})

test('an approved command in ask mode and a done check are sandboxed too', async () => {
  const bench = sandboxBench()
  const command = 'touch ../outside'
  expect(await bench.toolbox.runCheck({ command, limit: 0, timeout_secs: 60 }, CHECK)).toMatchObject({
    status: 'failed',
    output: expect.stringContaining('The sandbox allows writing only'),
  })
  bench.mode = 'ask'
  expect((await bench.run('shell', { command })).sandbox).toEqual({ on: true, obstacle: 'write' })
  expect(bench.asks).toHaveLength(1)
})

test('a sandbox that the system blocks is detected, and commands ask with the reason', async () => {
  const bench = sandboxBench()
  const bwrap = bench.put(
    '../bwrap',
    '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1',
  )
  chmodSync(bwrap, 0o755)
  vi.stubEnv('FLOTILLA_BWRAP', bwrap)
  const result = await bench.run('shell', { command: 'touch made' })
  expect(bench.asks).toMatchObject([{ why: expect.stringMatching(/no sandbox.*uid map: Permission denied/) }])
  expect(result).toMatchObject({ status: 'ok', sandbox: { on: false, cause: 'unavailable' } })
})

/** The stayers, with a length of sleep that names them. */
function stayers(): { command: string; mark: string; count: number } {
  const mark = `sleep 999.${Math.floor(Math.random() * 1e9)}`
  const all = Object.values(STAYERS).map((stayer) =>
    stayer.replace('sleep 999', 'sleep $LENGTH').replace('env -i', 'env -i LENGTH=$LENGTH'),
  )
  return { command: `export LENGTH=${mark.slice(6)}; ${all.join(' & ')} & wait`, mark, count: all.length }
}

test('Stop and a timeout leave no process, and the sandbox goes on working', async () => {
  const bench = sandboxBench()
  const { command, mark, count } = stayers()
  const stop = new AbortController()
  const running = bench.run('shell', { command }, { signal: stop.signal })
  await vi.waitFor(async () => expect(await processesWith(mark)).toHaveLength(count), PATIENCE)
  stop.abort()
  expect((await running).status).toBe('cancelled')
  await vi.waitFor(async () => expect(await processesWith(mark)).toEqual([]), PATIENCE)
  expect((await bench.run('shell', { command, timeout_secs: 0.5 })).summary).toBe('timed out')
  expect(await processesWith(mark)).toEqual([])
  expect(await bench.sh('(while :; do echo x; sleep 1; done) & echo ok')).toContain('still runs as job 1')
  await bench.toolbox.stopJobs()
  expect(readdirSync(join(bench.dataDir, 'sandboxes'))).toEqual([])
  expect(await bench.sh('echo again')).toBe('again\n')
})

test('a killed owner leaves no process, no temporary folder and no protected path', async () => {
  const bench = await repositoryBench()
  const { command, mark, count } = stayers()
  // On the command line itself, this write would ask first.
  bench.put('../script', `echo .. > .git/commondir; ${command}`)
  const owner = execa(process.execPath, [join(import.meta.dirname, 'owner.ts'), 'bash ../script'], {
    cwd: bench.project,
    env: { MODE: 'auto', DATA_DIR: bench.dataDir },
    reject: false,
  })
  await vi.waitFor(async () => expect(await processesWith(mark)).toHaveLength(count), PATIENCE)
  owner.kill('SIGKILL')
  await vi.waitFor(() => expect(readdirSync(join(bench.dataDir, 'sandboxes'))).toEqual([]), PATIENCE)
  expect(await processesWith(mark)).toEqual([])
  expect(existsSync(join(bench.project, '.git/commondir'))).toBe(false)
  expect(readdirSync(bench.project).sort()).toEqual(['.git', 'a.txt', 'pids'])
})
