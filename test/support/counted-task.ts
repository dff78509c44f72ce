/**
 * A program for a new network namespace. It drives the app through a task with a local model, and prints
 * what the kernel counted there, which covers every process however short its life.
 */
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { execa } from 'execa'
import { App } from './app-driver.ts'
import { assets } from './assets.ts'
import { makeFolders, writeConfig } from './folders.ts'
import { serveOnLoopback } from './loopback.ts'
import { errorScreenshot } from './pictures.ts'

const PROMPT = 'Fix teh greeting'
const MODEL_TIME = { timeout: 120_000 }

/** Chromium holds requests back while it has no route out. This one ends at its own other end. */
const NETWORK = `link set lo up
link add name near type veth peer name far
address add 192.0.2.2/24 dev near
link set near up
link set far up
route add default dev near`

function counted(): { connections: number; datagrams: number; unrouted: number } {
  const rows = readFileSync('/proc/net/snmp', 'utf8').split('\n')
  const four = (group: string, name: string): number => {
    const [names = [], values = []] = rows
      .filter((row) => row.startsWith(`${group}:`))
      .map((row) => row.split(' '))
    return Number(values[names.indexOf(name)])
  }
  const sixes = existsSync('/proc/net/snmp6') ? readFileSync('/proc/net/snmp6', 'utf8') : ''
  const six = (name: string): number => Number(new RegExp(`^${name}\\s+(\\d+)`, 'm').exec(sixes)?.[1] ?? 0)
  return {
    connections: four('Tcp', 'ActiveOpens'),
    datagrams: four('Udp', 'OutDatagrams') + six('Udp6OutDatagrams'),
    unrouted: four('Ip', 'OutNoRoutes') + six('Ip6OutNoRoutes'),
  }
}

const tool = (name: string, args: object): string =>
  `<tool_call>\n${JSON.stringify({ name, arguments: args })}\n</tool_call>`

await execa('ip', ['-batch', '-'], { input: NETWORK })
const listener = await serveOnLoopback((_request, response) => response.end())
const folders = makeFolders({ 'greet.txt': 'Hello, Ada\n' })
const scripts = join(folders.root, 'scripts.json')
writeFileSync(join(folders.project, 'shot.png'), errorScreenshot())
writeFileSync(
  scripts,
  JSON.stringify({
    [PROMPT]: [
      tool('read', { path: 'shot.png' }),
      tool('read', { path: 'greet.txt' }),
      tool('edit', { path: 'greet.txt', old: 'Hello', new: 'Welcome' }),
      tool('shell', { command: 'cat greet.txt' }),
      `It is fixed. ![chart](${listener.url}/chart)`,
    ],
  }),
)
writeConfig(folders.dataDir, { model: assets.denseTiny, slots: 1, threads: 1, gpu: false, thinking: false })
// The system's settings name a proxy script, which nothing here has a reason to fetch.
const app = new App(folders, { auto_proxy: `${listener.url}/proxy.pac`, REPLAY_SCRIPTS: scripts })
try {
  await app.start()
  // Playwright takes this variable out of a launch.
  await app.electron.evaluate(
    (_electron, hook) => {
      process.env.NODE_OPTIONS = `--import ${hook}`
    },
    new URL('replay-in-app.ts', import.meta.url).href,
  )
  await app.chooseProject()
  await app.prompt.pressSequentially(`${PROMPT}\n`)
  await expect(app.transcript).toContainText('It is fixed.', MODEL_TIME)
  await app.expectMark(PROMPT, 'idle')
  await app.transcript.getByRole('link').hover()
  await expect(app.fold(/^shell/)).toContainText('exit 0')
  await app.quit()
  const task = counted()
  const file = readFileSync(join(folders.project, 'greet.txt'), 'utf8')

  const plant = `const { port } = new URL(process.argv[1])
    net.connect(port, '127.0.0.1').end(() => dgram.createSocket('udp4').bind(port, function () {
      this.send('x', port, '127.0.0.1', () => process.exit())
    }))`
  await execa(process.execPath, ['-e', plant, listener.url])
  process.stdout.write(JSON.stringify({ file, errors: app.errors, task, planted: counted() }))
} finally {
  await app.quit().finally(folders.remove)
  await listener.stop()
}
