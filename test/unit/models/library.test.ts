import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { downloadFile } from '../../../main/models/download.ts'
import { ModelLibrary } from '../../../main/models/library.ts'
import type { Download } from '../../../shared/models.ts'
import { type Hub, type HubFaults, startHub } from '../../support/hub.ts'
import { serveOnLoopback } from '../../support/loopback.ts'
import { smallGguf } from '../../support/small-gguf.ts'

const ID = 'qwen3.5-4b'
const SOURCE = { repository: 'unsloth/Qwen3.5-4B-GGUF', file: 'Qwen3.5-4B-Q4_K_M.gguf' }
const MODEL = smallGguf()

let dir: string
let target: string
let hub: Hub | undefined
let library: ModelLibrary
let states: (Download | null)[]

beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'Данные flotilla '))
  target = join(dir, 'models', SOURCE.file)
  states = []
  library = new ModelLibrary(dir, () => states.push(library.download))
  for (const name of ['HF_TOKEN', 'HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'])
    vi.stubEnv(name, '')
})
afterEach(async () => {
  await hub?.stop()
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
  rmSync(dir, { recursive: true })
})

async function serve(faults: HubFaults = {}, content = MODEL): Promise<Hub> {
  await hub?.stop()
  const local = join(dir, 'served')
  writeFileSync(local, content)
  const larger = 'unsloth/Qwen3.5-9B-GGUF/Qwen3.5-9B-Q4_K_M.gguf'
  hub = await startHub({
    files: { [`${SOURCE.repository}/${SOURCE.file}`]: local, [larger]: local },
    ...faults,
  })
  vi.stubEnv('HF_ENDPOINT', `${hub.url}/`)
  return hub
}
const stored = (): string[] => readdirSync(join(dir, 'models'))
const isWhole = (content = MODEL): boolean => readFileSync(target).equals(content)
const someArrived = (): Promise<void> =>
  expect
    .poll(() => library.download?.state === 'downloading' && library.download.done > 0, { timeout: 10_000 })
    .toBe(true)

it('downloads a model with throttled progress, and does not fetch it twice', async () => {
  const { requests } = await serve({ throttle: 1_000_000 })
  const started = performance.now()
  expect(await Promise.all([library.fetch(ID), library.fetch(ID)])).toEqual([target, target])
  expect(states.length).toBeLessThanOrEqual(4 + (performance.now() - started) / 250)
  expect(states.at(-3)).toMatchObject({ total: MODEL.length, bytesPerSecond: expect.any(Number) })
  expect(states.slice(-2)).toEqual([{ id: ID, state: 'verifying' }, null])
  expect(isWhole()).toBe(true)
  expect(library.catalogue().filter((model) => model.path)).toMatchObject([{ id: ID }])
  await library.fetch(ID)
  expect(requests).toHaveLength(3)
})

it('reports the last bytes before a silence', async () => {
  await serve({ stallAt: 0.5 })
  const fetching = library.fetch(ID).catch(() => null)
  await expect
    .poll(() => library.download, { timeout: 10_000 })
    .toMatchObject({ done: Math.floor(MODEL.length / 2) })
  library.downloads.pause()
  await fetching
})

it.each([false, true])(
  'goes on after a drop at 60%% and a restart (Range ignored: %s)',
  async (ignoreRange) => {
    const { requests } = await serve({ dropAt: 0.6, ignoreRange })
    await expect(library.fetch(ID)).rejects.toThrow('The connection dropped at')
    expect(stored()).toEqual([expect.stringMatching(/\.part$/)])
    await new ModelLibrary(dir, () => {}).fetch(ID)
    expect(requests.at(-1)?.range).toMatch(/^bytes=[1-9]\d+-$/)
    expect(isWhole()).toBe(true)
    expect(stored()).toEqual([SOURCE.file])
  },
)

it('starts again when the hub has replaced the file', async () => {
  await serve({ dropAt: 0.6 })
  await expect(library.fetch(ID)).rejects.toThrow()
  const newer = smallGguf({ 'general.name': 'newer' })
  await serve({}, newer)
  await library.fetch(ID)
  expect(isWhole(newer)).toBe(true)
  expect(stored()).toEqual([SOURCE.file])
})

it('resolves null on a cancel, and resumes straight after it', async () => {
  const { requests, faults } = await serve({ throttle: 50_000 })
  const first = library.fetch(ID)
  await someArrived()
  library.downloads.pause()
  expect(library.download).toBeNull()
  faults.throttle = undefined
  expect(await Promise.all([first, library.fetch(ID)])).toEqual([null, target])
  expect(requests.at(-1)?.range).not.toBeNull()
})

it('cancels one download when another model is fetched', async () => {
  await serve()
  const [first, second] = await Promise.all([library.fetch(ID), library.fetch('qwen3.5-9b')])
  expect([first, second]).toEqual([null, expect.stringContaining('9B')])
})

it.each<[string, HubFaults, Buffer?]>([
  ['Set HF_TOKEN', { status: 401 }],
  ['refuses access', { status: 403 }],
  ['has no unsloth/Qwen3.5-4B-GGUF', { status: 404 }],
  ['error 503', { status: 503 }],
  ['did not answer as a model hub', { status: 200 }],
  ['SHA-256', { wrongHash: true }],
  ['Free some space', { size: 2 ** 52 }],
  ['is not a GGUF file', {}, Buffer.from('not a model')],
])('fails with "%s" and leaves nothing behind', async (says, faults, content) => {
  await serve(faults, content)
  const error = { kind: 'download', message: expect.stringContaining(says) }
  await expect(library.fetch(ID)).rejects.toMatchObject(error)
  expect(library.download).toEqual({ id: ID, state: 'failed', error })
  expect(stored()).toEqual([])
})

it('says when the hub cannot be reached', async () => {
  await (await serve()).stop()
  await expect(library.fetch(ID)).rejects.toThrow(/Cannot reach 127.0.0.1:\d+ \(ECONNREFUSED\)/)
})

it('says when the disk fills during the download', async () => {
  await serve()
  await using handle = await open(join(dir, 'served'))
  const full = Object.assign(new Error('no space'), { code: 'ENOSPC' })
  vi.spyOn(Object.getPrototypeOf(handle), 'appendFile').mockRejectedValue(full)
  await expect(library.fetch(ID)).rejects.toThrow('is full')
})

it('gives up on a server that goes silent', async () => {
  await serve({ stallAt: 0.5 })
  const options = { signal: new AbortController().signal, onProgress: () => {}, stallMs: 200 }
  await expect(downloadFile(SOURCE, target, options)).rejects.toThrow('stalled')
})

it('sends the token to the hub and not to its file server', async () => {
  const { requests } = await serve({ token: 'secret' })
  vi.stubEnv('HF_TOKEN', 'secret\n')
  await library.fetch(ID)
  expect(requests.filter(({ server }) => server === 'files')).toMatchObject([{ authorization: null }])
})

it('reaches a hub on this machine directly when a proxy is set', async () => {
  await serve()
  const proxy = await serveOnLoopback((_request, response) => response.writeHead(502).end())
  vi.stubEnv('HTTP_PROXY', proxy.url)
  await library.fetch(ID).finally(proxy.stop)
  expect(isWhole()).toBe(true)
})

it('resolves a path first, then a name in the library, and else says what it looked for', async () => {
  await expect(library.resolve(ID, dir)).rejects.toThrow('Qwen3.5 4B is not downloaded')
  await expect(library.resolve('other', dir)).rejects.toThrow(`${join(dir, 'other')} does not exist, and`)
  await expect(library.fetch('other')).rejects.toThrow('It has qwen3.5-4b,')
  mkdirSync(join(dir, 'models'))
  writeFileSync(target, MODEL)
  for (const name of [ID, 'Qwen3.5-4B', SOURCE.file, 'Qwen3.5-4B-Q4_K_M', join('models', SOURCE.file)])
    expect(await library.resolve(name, dir)).toBe(target)
  writeFileSync(join(dir, SOURCE.file), MODEL)
  expect(await library.resolve(SOURCE.file, dir)).toBe(join(dir, SOURCE.file))
})
