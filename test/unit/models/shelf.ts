/** A library with a data folder and a home folder of the test's own, on a machine with 8 GB and no GPU. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { ModelLibrary } from '../../../main/models/library.ts'
import { makeFolders } from '../../support/folders.ts'
import { type HubFaults, startHub } from '../../support/hub.ts'
import { chatGguf, smallGguf } from '../../support/small-gguf.ts'

export const MACHINE = { memoryBytes: 8 * 2 ** 30, gpu: false }
export const MODEL = chatGguf()
export const PROJECTOR = smallGguf({ 'general.architecture': 'clip' })

export function shelf() {
  const folders = makeFolders()
  const { root, dataDir } = folders
  vi.stubEnv('FLOTILLA_SEARCH_HOME', join(root, 'home'))
  for (const name of ['HF_TOKEN', 'HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'])
    vi.stubEnv(name, '')
  onTestFinished(() => {
    vi.unstubAllEnvs()
    folders.remove()
  })
  const open = (): ModelLibrary => new ModelLibrary(dataDir, () => {}, MACHINE)

  function put(name: string, content: Buffer | string = MODEL): string {
    const path = join(root, name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, content)
    return path
  }

  async function serve(contents: Record<string, Buffer>, faults: HubFaults = {}) {
    const files = Object.entries(contents).map(([name, content], index) => [
      name,
      put(`hub/${index}`, content),
    ])
    const hub = await startHub({ files: Object.fromEntries(files), ...faults })
    vi.stubEnv('HF_ENDPOINT', hub.url)
    onTestFinished(hub.stop)
    return hub
  }

  return { root, dataDir, library: open(), open, put, serve }
}
