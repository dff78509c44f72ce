import { cp, mkdtemp, readFile, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { chromium, expect, type Page, test } from '@playwright/test'
import { execa } from 'execa'
import { type PackagedApp, packagedApp } from '../../build/package/layout.ts'
import { electronFlags } from '../../build/setup/electron.ts'
import { assets } from '../support/assets.ts'

const DEBUGGER = /DevTools listening on (\S+)\s/
const FUSE_MARKER = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX'
/** In Electron's order, so a fuse that a new version adds fails the test. electron-builder.yml gives the reasons. */
const FUSES = {
  runAsNode: true,
  cookieEncryption: false,
  nodeOptions: true,
  // `npm run smoke` sets this variable. Only the package that the tests build for themselves has the debugger.
  nodeCliInspect: !process.env.FLOTILLA_PACKAGED,
  embeddedAsarIntegrityValidation: true,
  onlyLoadAppFromAsar: true,
  loadBrowserProcessSpecificV8Snapshot: false,
  grantFileProtocolExtraPrivileges: false,
  wasmTrapHandlers: true,
}

let folder: string
let app: PackagedApp

// Away from the checkout, the app cannot borrow from its node_modules what the package left out.
test.beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'flotilla smoke '))
  app = packagedApp(join(folder, 'app'))
  await cp(assets.packaged, app.folder, { recursive: true, verbatimSymlinks: true })
})

test.afterAll(() => rm(folder, { recursive: true, force: true, maxRetries: 10 }))

// A release has no debugger in its main process, so this goes through Chromium's.
test('the packaged app opens its window', async () => {
  const running = execa(app.executable, [...electronFlags(), '--remote-debugging-port=0'], {
    cwd: folder,
    env: { FLOTILLA_DATA_DIR: join(folder, 'window-data') },
    reject: false,
  })
  try {
    let printed = ''
    running.stderr.on('data', (chunk) => {
      printed += chunk
    })
    await expect.poll(() => printed).toMatch(DEBUGGER)
    const [context] = (await chromium.connectOverCDP(DEBUGGER.exec(printed)?.[1] ?? '')).contexts()
    await expect.poll(() => context?.pages()).toHaveLength(1)
    const window = context?.pages()[0] as Page
    await expect(window).toHaveTitle(/Flotilla/)
    await expect(window.getByRole('button').first()).toBeVisible()
  } finally {
    running.kill()
    await running
  }
})

test('every fuse in the executable is as it was decided', async () => {
  const framework = '../Frameworks/Electron Framework.framework/Electron Framework'
  const binary = await readFile(
    process.platform === 'darwin' ? join(app.resources, framework) : app.executable,
  )
  // The marker is followed by a version, a count, and a digit for each fuse.
  const start = binary.indexOf(FUSE_MARKER) + FUSE_MARKER.length + 2
  const wire = [...binary.toString('latin1', start, start + (binary[start - 1] ?? 0))]
  const names = Object.keys(FUSES)
  expect(Object.fromEntries(wire.map((digit, index) => [names[index] ?? index, digit === '1']))).toEqual(
    FUSES,
  )
})

test('the package holds its licence, and those of what it is made of', async () => {
  expect(await readFile(join(app.resources, 'LICENSE.txt'), 'utf8')).toContain('MIT')
  const notices = await readFile(join(app.resources, 'THIRD-PARTY-NOTICES.txt'), 'utf8')
  for (const name of [
    'Node.js',
    'llama.cpp',
    'better-sqlite3',
    '@napi-rs/image',
    'libheif-js',
    'react',
    '@shikijs/core',
  ])
    expect(notices).toContain(`\n${name} `)
  expect(notices).toContain('The ggml authors')
})

test('the packaged command line lists sessions with no display', async () => {
  let launcher = app.launcher
  if (process.platform !== 'win32') {
    launcher = join(folder, 'flotilla')
    await symlink(app.launcher, launcher)
  }
  const { stdout } = await execa(launcher, ['sessions', '--json', '--data-dir', 'cli-data'], {
    cwd: folder,
    env: { DISPLAY: undefined, WAYLAND_DISPLAY: undefined },
  })
  expect(JSON.parse(stdout)).toEqual([])
})

test('the package can load llama.cpp', async () => {
  const { resources } = app
  const library = join(resources, 'app.asar.unpacked', 'node_modules', 'node-llama-cpp', 'dist', 'index.js')
  const script = `
    import(require('node:url').pathToFileURL(process.argv[1]))
      .then(({ getLlama }) => getLlama({ build: 'never', gpu: process.platform === 'darwin' ? 'auto' : false }))
      .then((llama) => console.log(llama.buildType))`
  const { stdout } = await execa(join(resources, 'node', 'node'), ['-e', script, library])
  expect(stdout).toContain('prebuilt')
})
