import { once } from 'node:events'
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { root } from '../../../build/setup/paths.ts'
import { scratch } from './scratch.ts'

const lockOf = (packages: object): string => JSON.stringify({ packages })
const ZOD = { 'node_modules/zod': { version: '4.0.0' } }

/** A checkout whose npm only prints its first argument, and whose commands are `main`. */
function checkout(
  installed: object | null,
  main = 'console.log(process.argv[2]); process.exitCode = 3',
): string {
  const folder = scratch({
    'package.json': readFileSync(join(root, 'package.json'), 'utf8'),
    'package-lock.json': lockOf({
      '': {},
      ...ZOD,
      'node_modules/fsevents': { version: '2.0.0', optional: true },
    }),
    'build/run.js': readFileSync(join(root, 'build', 'run.js'), 'utf8'),
    'build/main.ts': main,
    'npm.js': 'console.log("ran", process.argv[2])',
    ...(installed && { 'node_modules/.package-lock.json': lockOf(installed) }),
  })
  const bin = join(folder, 'node_modules', 'node', 'bin')
  mkdirSync(bin, { recursive: true })
  symlinkSync(process.execPath, join(bin, basename(process.execPath)))
  return folder
}

test.each([
  ['nothing while the packages match the lock file', ZOD, undefined],
  ['afresh after an interrupted install', null, 'ci'],
  ['a package whose version changed', { 'node_modules/zod': { version: '3.0.0' } }, 'install'],
  ['a package that was added', {}, 'install'],
])(
  'the bootstrap installs %s, and leaves the output and status to the command',
  async (_, installed, npm) => {
    const cwd = checkout(installed)
    const env = { npm_execpath: join(cwd, 'npm.js') }
    const result = await execa(process.execPath, ['build/run.js', 'cli'], { cwd, env, reject: false })
    expect(result).toMatchObject({ stdout: 'cli', exitCode: 3 })
    expect(/ran (\w+)/.exec(result.stderr)?.[1]).toBe(npm)
  },
)

test.runIf(process.platform !== 'win32')('a signal sent to npm alone reaches the command line', async () => {
  const main = `process.on('SIGINT', () => process.exit(130)); console.log('ready'); setTimeout(() => {}, 10_000)`
  const npm = execa('npm', ['run', '-s', 'cli'], { cwd: checkout(ZOD, main), reject: false })
  await once(npm.stdout, 'data')
  npm.kill('SIGINT')
  expect((await npm).exitCode).toBe(130)
})

test.each([
  ['fails', ['test', 'no-such-part'], 2],
  ['throws', ['no-such-command'], 1],
])(
  'a command that %s keeps its status after electron-builder has made a temporary file',
  async (_, args, status) => {
    const packaged = `
    const { TmpDir } = require('node:module').createRequire(process.cwd() + '/')('builder-util')
    new TmpDir().getTempFile()`
    const preload = join(scratch({ 'packaged.cjs': packaged }), 'packaged.cjs')
    const options = { cwd: root, reject: false }
    const result = await execa(process.execPath, ['--require', preload, 'build/run.js', ...args], options)
    expect(result.stderr).toMatch(/^(Usage|Unknown command)/)
    expect(result.exitCode).toBe(status)
  },
)
