import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { AfterPackContext, Configuration } from 'electron-builder'
import { ensureBundle } from '../bundle/bundle.ts'
import { fingerprint } from '../bundle/fingerprint.ts'
import type { ElectronRuntime } from '../setup/electron.ts'
import { ensureLlamaCpp } from '../setup/llama-cpp.ts'
import { withLock } from '../setup/lock.ts'
import { root } from '../setup/paths.ts'
import { say } from '../setup/process.ts'
import { PACKAGE_OUTPUT, packagedApp, TEST_PACKAGE_OUTPUT, unpackedFolder } from './layout.ts'
import { writeNotices } from './notices.ts'

const GPU_BINARIES = '!node_modules/@node-llama-cpp/*-{cuda,cuda-ext,vulkan}{,/**}'
const INPUTS = [
  'out',
  'build/package',
  'electron-builder.yml',
  'LICENSE',
  'package.json',
  'package-lock.json',
]

/** `overrides` are merged over electron-builder.yml, with lists joined. */
async function electronBuilder(
  runtime: ElectronRuntime,
  dir: boolean,
  overrides: Configuration,
): Promise<void> {
  const { build } = await import('electron-builder')
  // For a release electron-builder takes Electron's own archive, which keeps its licence files and links.
  const standIn = runtime.official ? {} : { electronDist: runtime.dist, electronVersion: runtime.version }
  // This comes before the signing, which seals the folder.
  const afterPack = ({ packager, appOutDir }: AfterPackContext): void =>
    writeNotices(packager.getResourcesDir(appOutDir))
  await build({ projectDir: root, dir, publish: 'never', config: { ...standIn, ...overrides, afterPack } })
}

async function buildForTests(runtime: ElectronRuntime): Promise<void> {
  const stamp = join(TEST_PACKAGE_OUTPUT, '.inputs')
  const inputs = `${runtime.version} ${fingerprint(root, INPUTS)}`
  const { executable } = packagedApp(unpackedFolder(TEST_PACKAGE_OUTPUT))
  if (existsSync(executable) && existsSync(stamp) && readFileSync(stamp, 'utf8') === inputs) return
  say('Packaging the app for the tests')
  rmSync(stamp, { force: true })
  await electronBuilder(runtime, true, {
    directories: { output: TEST_PACKAGE_OUTPUT },
    files: [GPU_BINARIES],
    // Playwright drives the main process through it.
    electronFuses: { enableNodeCliInspectArguments: true },
  })
  writeFileSync(stamp, inputs)
}

/** A `test` package is a `folder` without the GPU binaries, which are most of its size. `server` is the vision server's folder. */
export async function buildPackage(
  runtime: ElectronRuntime,
  kind: 'installers' | 'folder' | 'test',
  server: string | null = null,
  signing: Configuration = {},
): Promise<void> {
  await ensureBundle()
  // For its licence.
  await ensureLlamaCpp()
  const extraResources = server ? [{ from: server, to: 'llama-server' }] : []
  await withLock(PACKAGE_OUTPUT, () =>
    kind === 'test'
      ? buildForTests(runtime)
      : electronBuilder(runtime, kind === 'folder', { ...signing, extraResources }),
  )
}
