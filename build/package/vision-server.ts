/** The llama-server that a package carries: for every processor, and for Metal or Vulkan. */
import { copyFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { compile } from '../setup/llama-cpp.ts'
import { executable, llamaCpp, portableServer } from '../setup/paths.ts'
import { capture, onPath, say } from '../setup/process.ts'
import { install, isInstalled, remove } from '../setup/produce.ts'

const MAC = process.platform === 'darwin'
/** A library is there under three names. Programs ask for the one with the major version, and a backend has none. */
const SHIPPED = /^llama-server(\.exe)?$|\.dll$|\.so(\.\d+)?$|^[^.]+(\.\d+)?\.dylib$/

/** Backends are libraries of their own, and the server loads the best that the machine can run. */
function options(gpu: boolean): string[] {
  return [
    'GGML_NATIVE=OFF',
    'GGML_BACKEND_DL=ON',
    'GGML_CPU_ALL_VARIANTS=ON',
    'BUILD_SHARED_LIBS=ON',
    // A user's machine may have no OpenMP library.
    'GGML_OPENMP=OFF',
    'CMAKE_BUILD_WITH_INSTALL_RPATH=ON',
    `CMAKE_INSTALL_RPATH=${MAC ? '@loader_path' : '$ORIGIN'}`,
    ...(MAC ? ['GGML_METAL=ON', 'GGML_METAL_EMBED_LIBRARY=ON'] : [`GGML_VULKAN=${gpu ? 'ON' : 'OFF'}`]),
  ]
}

/** Returns its folder. A `release` must have it whole; any other package takes what this machine can build. */
export async function serverForPackage(release: boolean): Promise<string | null> {
  const whole = join(portableServer, 'gpu')
  const gpu = MAC || isInstalled(whole) || onPath('glslc') !== undefined
  const prefix = gpu ? whole : join(portableServer, 'cpu')
  const canBuild = isInstalled(prefix) || onPath('cmake') !== undefined
  if (release && !(canBuild && gpu)) {
    throw new Error(
      `The vision server needs CMake, a C++ compiler${MAC ? '' : " and Vulkan's glslc"} on PATH. To package without it: npm run package -- --no-server`,
    )
  }
  if (!canBuild) {
    say('CMake is not on PATH: packaging without the vision server')
    return null
  }
  const shipped = join(prefix, 'shipped')
  await install(prefix, async () => {
    say(`Compiling the vision server for all processors${gpu ? ' and the GPU' : ''} (20 minutes or more)`)
    const build = join(prefix, 'build')
    await compile(build, ['llama-server'], options(gpu))
    gather(build, shipped)
    await remove(build)
    // With the build gone, this fails if a library was left behind.
    await capture(join(shipped, executable('llama-server')), ['--version'])
  })
  return shipped
}

function gather(build: string, shipped: string): void {
  const release = join(build, 'bin', 'Release')
  const bin = existsSync(release) ? release : join(build, 'bin')
  const names = readdirSync(bin).filter((name) => SHIPPED.test(name))
  const hasVersioned = (name: string): boolean =>
    names.some((other) => other !== name && other.replace(/\.\d+(?=$|\.dylib$)/, '') === name)
  mkdirSync(shipped, { recursive: true })
  for (const name of names) if (!hasVersioned(name)) copyFileSync(join(bin, name), join(shipped, name))
  copyFileSync(join(llamaCpp, 'LICENSE'), join(shipped, 'LICENSE'))
}
