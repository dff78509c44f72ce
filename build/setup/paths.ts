import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))

/** npm runs its scripts in the root, wherever it was called from. */
export const callerFolder = process.env.INIT_CWD || process.cwd()

function systemCache(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches', 'flotilla-dev')
  if (process.platform === 'win32') {
    return join(process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'flotilla-dev')
  }
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'flotilla')
}

/** Outside the checkout, so that clones and worktrees share what is slow to make. */
export const cache = resolve(process.env.FLOTILLA_CACHE_DIR || systemCache())

export const llamaCpp = join(cache, 'llama.cpp')
export const llamaTools = join(cache, 'llama-tools')
export const nativeServer = join(cache, 'llama-server-native')
export const portableServer = join(cache, 'llama-server-portable')

const model = (file: string): string => join(cache, 'models', file)

export const models = {
  denseTiny: model('random-dense-tiny.gguf'),
  hybridTiny: model('random-hybrid-tiny.gguf'),
  denseSmall: model('random-dense-small-q4_k_m.gguf'),
  hybridSmall: model('random-hybrid-small-q4_k_m.gguf'),
  gemmaTiny: model('random-gemma-tiny.gguf'),
  harmonyTiny: model('random-harmony-tiny.gguf'),
  smol135m: model('smollm2-135m-instruct-q8_0.gguf'),
  smol17b: model('smollm2-1.7b-instruct-q4_k_m.gguf'),
  vision: model('smolvlm-256m-instruct-q8_0.gguf'),
  visionProjector: model('mmproj-smolvlm-256m-instruct-f16.gguf'),
}

export function executable(name: string): string {
  return process.platform === 'win32' ? `${name}.exe` : name
}

export function firstExisting(paths: string[]): string | undefined {
  return paths.find((path) => existsSync(path))
}
