import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, it, onTestFinished, vi } from 'vitest'
import { lookUp, wantedBy } from '../../../main/models/download-plan.ts'
import { parseHubAddress } from '../../../main/models/hub-address.ts'
import { followSystemProxy } from '../../../main/models/system-network.ts'
import { FlotillaError } from '../../../shared/errors.ts'
import { VISION_MODEL_ID } from '../../../shared/library.ts'
import { chatGguf, smallGguf } from '../../support/small-gguf.ts'
import { MACHINE, MODEL, PROJECTOR, shelf } from './shelf.ts'

const SPLIT = 'acme/Gull/Q8_0/Gull-Q8_0-00001-of-00002.gguf'
const SINGLE = 'acme/Gull/Gull-Q4_K_M.gguf'
const REPOSITORY = {
  [SINGLE]: MODEL,
  [SPLIT]: chatGguf({ 'split.count': 2, 'split.no': 0 }),
  [SPLIT.replace('00001', '00002')]: chatGguf({ 'split.count': 2, 'split.no': 1 }),
  'acme/Gull/mmproj-F16.gguf': PROJECTOR,
}

it.each([
  [' acme/Gull ', {}],
  ['hf.co/acme/Gull:Q8_0', { quantisation: 'Q8_0' }],
  ['https://huggingface.co/acme/Gull/tree/main/', {}],
  ['"https://huggingface.co/acme/Gull?show_file_info=x"', {}],
  ['https://huggingface.co/acme/Gull/resolve/main/a%20b/c.gguf?download=true', { file: 'a b/c.gguf' }],
  ['huggingface.co/acme/Gull/blob/v2/c.gguf', { file: 'c.gguf', revision: 'v2' }],
])('reads the address %s', (text, parts) => {
  const plain = { repository: 'acme/Gull', revision: 'main', file: null, quantisation: null }
  expect(parseHubAddress(text)).toEqual({ ...plain, ...parts })
})

it('refuses the address of another host', () => {
  expect(() => parseHubAddress('https://models.example/acme/Gull')).toThrow('is not Hugging Face')
})

it('keeps whatever is named inside the models folder, or refuses it clearly', () => {
  const piece = fc.constantFrom('acme', 'Gull', '/', '/', '..', '.', '\\', ':', 'blob', 'x.gguf', '%2e', ' ')
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      try {
        expect(wantedBy(`acme/Gull/${pieces.join('')}.gguf`).target).toMatch(/^acme.Gull(@[^/\\]+)?[/\\]/)
      } catch (error) {
        expect(error).toBeInstanceOf(FlotillaError)
      }
    }),
    { seed: 8, numRuns: 500 },
  )
})

it("offers a repository's quantisations, and explains one that has no GGUF", async () => {
  await shelf().serve({ ...REPOSITORY, 'acme/Raw/model.safetensors': MODEL })
  expect(await lookUp('acme/Gull', MACHINE)).toMatchObject({
    chosen: SINGLE,
    models: [
      { quantisation: 'Q4_K_M', parts: 1, vision: true, fits: true },
      { quantisation: 'Q8_0', parts: 2, vision: true },
    ],
  })
  expect((await lookUp('acme/Gull:q8_0', MACHINE)).chosen).toBe(SPLIT)
  await expect(lookUp('acme/Gull:Q2_K', MACHINE)).rejects.toThrow('It has Q4_K_M, Q8_0.')
  await expect(lookUp('acme/Raw', MACHINE)).rejects.toThrow('safetensors format')
})

it('fetches every part and the projector across a restart, and deletes them together', async () => {
  const { root, dataDir, library, open, serve } = shelf()
  await serve(REPOSITORY, { dropAt: 0.6 })
  await expect(library.fetch(SPLIT)).rejects.toThrow('dropped')
  const restarted = open()
  expect(await restarted.list()).toEqual([])
  expect(restarted.downloads.unfinished()).toMatchObject([
    { id: SPLIT, paused: false, done: Math.floor(PROJECTOR.length * 0.6) },
  ])
  expect(restarted.downloads.cutShort()).toBe(SPLIT)
  const path = await restarted.fetch(SPLIT)
  expect(restarted.models).toMatchObject([
    { path, problem: null, projector: expect.stringContaining('mmproj') },
  ])
  expect(restarted.downloads.unfinished()).toEqual([])
  expect(await restarted.resolve('acme/gull:Q8_0', root)).toBe(path)
  await restarted.remove(path ?? '')
  expect(readdirSync(join(dataDir, 'models', 'acme', 'Gull', 'Q8_0'))).toEqual([])
})

it('keeps a second process off a download, remembers a pause, and discards what had arrived', async () => {
  const { dataDir, library, open, serve } = shelf()
  await serve({ [SINGLE]: MODEL }, { stallAt: 0.5 })
  const fetching = library.fetch(SINGLE)
  await expect.poll(() => open().downloads.unfinished()[0]?.done).toBeGreaterThan(0)
  await expect(open().fetch(SINGLE)).rejects.toThrow('Another Flotilla process')
  expect(open().downloads.cutShort()).toBeNull()
  library.downloads.pause()
  expect(await fetching).toBeNull()
  expect(open().downloads.unfinished()).toMatchObject([{ paused: true }])
  await library.downloads.discard(SINGLE)
  expect([library.downloads.unfinished(), readdirSync(join(dataDir, 'models', 'acme', 'Gull'))]).toEqual([
    [],
    [],
  ])
})

it("turns the small model's thinking off with no GPU, and gives each model its own projector", async () => {
  const { library, serve } = shelf()
  const vision = 'ggml-org/SmolVLM-256M-Instruct-GGUF'
  await serve({
    'unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf': MODEL,
    'unsloth/Qwen3.5-4B-GGUF/mmproj-F16.gguf': PROJECTOR,
    [`${vision}/SmolVLM-256M-Instruct-Q8_0.gguf`]: MODEL,
    [`${vision}/mmproj-SmolVLM-256M-Instruct-f16.gguf`]: PROJECTOR,
  })
  for (const id of ['qwen3.5-4b', VISION_MODEL_ID]) await library.fetch(id)
  expect(library.models?.map(({ settings, projector }) => [settings, projector])).toEqual([
    [{ thinking: false }, expect.stringContaining('mmproj-Qwen')],
    [{}, expect.stringContaining('mmproj-SmolVLM')],
  ])
})

it("goes through the proxy of the system's settings", async () => {
  shelf()
  // The name is reserved, and only the proxy on loopback ever hears of it.
  vi.stubEnv('HF_ENDPOINT', 'http://hub.invalid')
  for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, '')
  const heard: string[] = []
  const proxy = createServer((socket) =>
    socket.once('data', (bytes) => {
      heard.push(bytes.toString())
      socket.end('HTTP/1.1 502 No\r\ncontent-length: 0\r\n\r\n')
    }),
  ).listen(0, '127.0.0.1')
  await once(proxy, 'listening')
  onTestFinished(() => {
    followSystemProxy(null)
    proxy.close()
  })
  followSystemProxy(async () => `PROXY 127.0.0.1:${(proxy.address() as AddressInfo).port}; DIRECT`)
  await expect(lookUp('acme/Gull', MACHINE)).rejects.toThrow()
  expect(heard[0]).toContain('hub.invalid')
})

it('passes over a SOCKS proxy, and refuses a malformed one without showing its password', async () => {
  await shelf().serve(REPOSITORY)
  for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, '')
  vi.stubEnv('HTTPS_PROXY', 'socks5h://127.0.0.1:port')
  expect((await lookUp('acme/Gull', MACHINE)).chosen).toBe(SINGLE)
  vi.stubEnv('HTTPS_PROXY', 'http://me:made#up@127.0.0.1')
  await expect(lookUp('acme/Gull', MACHINE)).rejects.toThrow(/^HTTPS_PROXY is not a proxy's address[^#]*$/)
})

it('finds a model by each name that pulls it, and offers no embedding model for tasks', async () => {
  const { root, library, serve } = shelf()
  const qwen = 'unsloth/Qwen3.5-4B-GGUF'
  const [dynamic, embedding] = ['acme/Tern/Tern-UD-Q4_K_M.gguf', 'acme/Embed/Embed-Q8_0.gguf']
  await serve({ [`${qwen}/Qwen3.5-4B-Q4_K_M.gguf`]: MODEL, [dynamic]: MODEL, [embedding]: smallGguf() })
  for (const name of [qwen, 'acme/Tern:Q4_K_M', dynamic, embedding]) {
    const { chosen } = await lookUp(name, MACHINE)
    const path = await library.fetch(chosen)
    expect(await library.resolve(name, root)).toBe(path)
    expect(library.isForTasks(chosen, path ?? '')).toBe(name !== embedding)
  }
})
