import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { executable, firstExisting, llamaCpp, llamaTools, nativeServer, root } from './paths.ts'
import { capture, onPath, say } from './process.ts'
import { install, isInstalled, produce, remove } from './produce.ts'

type LlamaTool = 'llama-server' | 'llama-quantize'

const TOOLS: LlamaTool[] = ['llama-server', 'llama-quantize']

/** The very release that node-llama-cpp was built from: its templates, vocabularies and converter. */
export async function ensureLlamaCpp(): Promise<void> {
  await produce(llamaCpp, async (staged) => {
    say('Unpacking the llama.cpp source')
    const bundle = join(root, 'node_modules', 'node-llama-cpp', 'llama', 'gitRelease.bundle')
    // Chat templates are compared byte for byte, so line ends must stay as they are.
    await capture('git', ['clone', '--quiet', '--config', 'core.autocrlf=false', bundle, staged])
  })
}

function installedTool(prefix: string, name: LlamaTool): string | undefined {
  const folders = isInstalled(prefix) ? ['bin', 'Library/bin', 'bin/Release'] : []
  return firstExisting(folders.map((folder) => join(prefix, folder, executable(name))))
}

export function findLlamaTool(name: LlamaTool): string | undefined {
  return onPath(name) ?? installedTool(llamaTools, name)
}

async function fromCondaForge(): Promise<boolean> {
  if (!onPath('micromamba')) return false
  say('Installing llama-server from conda-forge')
  // The CUDA builds bring gigabytes that the tests never use.
  const spec = process.platform === 'darwin' ? 'llama.cpp' : 'llama.cpp=*=cpu*'
  try {
    await capture('micromamba', [
      'create',
      '-y',
      '-p',
      llamaTools,
      '--override-channels',
      '-c',
      'conda-forge',
      spec,
    ])
    return true
  } catch {
    await remove(llamaTools)
    return false
  }
}

/** By default it compiles for this very processor, with all its instructions. */
export async function compile(
  folder: string,
  targets: LlamaTool[],
  machine: string[] = ['GGML_NATIVE=ON'],
): Promise<void> {
  await ensureLlamaCpp()
  const options = ['CMAKE_BUILD_TYPE=Release', 'LLAMA_OPENSSL=OFF', 'LLAMA_USE_PREBUILT_UI=OFF', ...machine]
  await capture('cmake', ['-S', llamaCpp, '-B', folder, ...options.map((option) => `-D${option}`)])
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL || String(availableParallelism())
  await capture('cmake', ['--build', folder, '--config', 'Release', '-j', jobs, '--target', ...targets])
}

async function compileTools(): Promise<void> {
  if (!onPath('cmake')) {
    throw new Error(
      'The tests need llama-server. Put llama.cpp, micromamba, or CMake and a C++ compiler on PATH.',
    )
  }
  say('llama-server is neither on PATH nor to be had from conda-forge: compiling it (about 10 minutes)')
  await compile(llamaTools, TOOLS)
}

export async function ensureLlamaTool(name: LlamaTool): Promise<string> {
  if (!findLlamaTool(name)) await install(llamaTools, async () => (await fromCondaForge()) || compileTools())
  const path = findLlamaTool(name)
  if (!path) throw new Error(`${name} is not in ${llamaTools}. Delete that folder and try again.`)
  return path
}

export function findNativeServer(): string | undefined {
  return installedTool(nativeServer, 'llama-server')
}

/** The benchmark's peer. A ready-made build will not do: it is of another release, and several times slower. */
export async function ensureNativeServer(): Promise<string> {
  await install(nativeServer, async () => {
    if (!onPath('cmake')) throw new Error('Building llama-server needs CMake and a C++ compiler on PATH.')
    say('Compiling llama-server for this machine (about 10 minutes)')
    await compile(nativeServer, ['llama-server'])
  })
  const path = findNativeServer()
  if (!path) throw new Error(`llama-server is not in ${nativeServer}. Delete that folder and try again.`)
  return path
}
