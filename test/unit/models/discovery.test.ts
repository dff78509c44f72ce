import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { expect, it } from 'vitest'
import { checkGguf } from '../../../main/gguf/check.ts'
import { projectorAmong } from '../../../main/models/file-names.ts'
import { otherAppsPlaces } from '../../../main/models/places.ts'
import { describeFit } from '../../../shared/library.ts'
import { chatGguf, smallGguf } from '../../support/small-gguf.ts'
import { MODEL, PROJECTOR, shelf } from './shelf.ts'

const HASH = 'a'.repeat(64)

it("finds other apps' models in place, with their projectors, and never deletes one", async () => {
  const { root, library, put } = shelf()
  const studio = put('home/.lmstudio/models/acme/Eye-GGUF/Eye-4B-Q4_K_M.gguf')
  const projector = put('home/.lmstudio/models/acme/Eye-GGUF/mmproj-F16.gguf', PROJECTOR)
  const blob = put(`home/.ollama/models/blobs/sha256-${HASH}`)
  const layers = [{ mediaType: 'application/vnd.ollama.image.model', digest: `sha256:${HASH}` }]
  put('home/.ollama/models/manifests/registry.example/library/gull/latest', JSON.stringify({ layers }))
  put('home/.ollama/models/manifests/registry.example/library/torn/latest', '{"layers": [')
  put('home/jan/llamacpp/models/Tern-1B/model.gguf')
  const cache = (await otherAppsPlaces()).find(({ source }) => source === 'llama.cpp')?.folder ?? ''
  put(relative(root, join(cache, 'acme_Auk-GGUF_Auk-Q8_0.gguf')))
  const repository = 'home/.cache/huggingface/hub/models--acme--Skua-GGUF'
  mkdirSync(join(root, repository, 'snapshots/abc'), { recursive: true })
  symlinkSync(put(`${repository}/blobs/${HASH}`), join(root, repository, 'snapshots/abc/Skua-Q8_0.gguf'))
  symlinkSync(join(root, 'home/.lmstudio/models'), join(root, 'home/.lmstudio/models/acme/loop'))

  expect(await library.list()).toMatchObject([
    { id: 'Eye-4B-Q4_K_M', name: 'Eye 4B', source: 'lm-studio', path: studio, projector, problem: null },
    { id: 'gull:latest', source: 'ollama', path: blob, projector: null },
    { id: 'Tern-1B', name: 'Tern 1B', source: 'jan' },
    { source: 'llama.cpp', quantisation: 'Q8_0' },
    { id: 'Skua-Q8_0', source: 'hugging-face', bytes: MODEL.length },
  ])
  expect([await library.resolve('gull', root), await library.resolve('eye-4b', root)]).toEqual([blob, studio])
  await expect(library.remove(studio)).rejects.toThrow('belongs to LM Studio')
  expect(await library.add(studio)).toMatchObject([{ source: 'lm-studio' }])
  expect(existsSync(studio)).toBe(true)
})

it('does not delete through a link in its own folder', async () => {
  const { dataDir, library, put } = shelf()
  const theirs = put('theirs/Gull.gguf')
  mkdirSync(join(dataDir, 'models'))
  symlinkSync(dirname(theirs), join(dataDir, 'models', 'linked'))
  await expect(library.remove(join(dataDir, 'models', 'linked', 'Gull.gguf'))).rejects.toThrow(
    'does not delete',
  )
  expect(existsSync(theirs)).toBe(true)
})

it.each([
  ['darwin', 'Library/Caches/llama.cpp'],
  ['win32', 'AppData/Local/llama.cpp'],
  ['linux', '.cache/llama.cpp'],
] as const)('on %s, searches nowhere but in the home that it is given', async (platform, cache) => {
  const home = join(shelf().root, 'home')
  const folders = (
    await otherAppsPlaces({ FLOTILLA_SEARCH_HOME: home, HF_HOME: '/elsewhere' }, platform)
  ).map(({ folder }) => folder)
  expect(folders).toContain(join(home, cache))
  expect(folders.filter((folder) => !folder.startsWith(home))).toEqual([])
})

it('explains MLX, safetensors, an embedding model and a damaged file', async () => {
  const { root, library, put } = shelf()
  const models = 'home/.lmstudio/models/acme'
  for (const [name, config] of [
    ['Apple', '{"quantization": {}}'],
    ['Plain', '{}'],
  ]) {
    put(`${models}/${name}/config.json`, config)
    put(`${models}/${name}/model.safetensors`, 'weights')
  }
  put(`${models}/cut.gguf`, MODEL.subarray(0, 5000))
  put(`${models}/embed.gguf`, smallGguf())
  expect(Object.fromEntries((await library.list()).map(({ id, problem }) => [id, problem?.message]))).toEqual(
    {
      Apple: expect.stringContaining('MLX format'),
      Plain: expect.stringContaining('safetensors format'),
      cut: expect.stringContaining('is cut off'),
      embed: expect.stringContaining('no chat template'),
    },
  )
  await expect(library.add(join(root, models, 'Apple'))).rejects.toThrow('MLX format, and Flotilla runs GGUF')
  await expect(library.resolve('Plain', root)).rejects.toThrow('safetensors format')
})

it.each(['file', 'folder'])('keeps a %s on a drive that is gone, and its settings', async (kind) => {
  const { root, library, open, put } = shelf()
  const path = put('stick/модели/Gull 1B.gguf')
  put('stick/модели/._Gull 1B.gguf', 'left by macOS')
  const added = kind === 'file' ? path : dirname(path)
  expect(await library.add(added)).toMatchObject([{ path, source: 'added' }])
  await library.configure(path, { slots: 2 })
  renameSync(join(root, 'stick'), join(root, 'pocket'))
  const problem = { kind: 'missing', message: expect.stringContaining('connect the drive') }
  expect(await open().list()).toMatchObject([{ path: added, problem }])
  await expect(checkGguf(path)).rejects.toThrow('connect the drive')
  renameSync(join(root, 'pocket'), join(root, 'stick'))
  expect(await library.refresh()).toMatchObject([{ problem: null, settings: { slots: 2 } }])
  await library.remove(path)
  expect([library.models, existsSync(path)]).toEqual([[], true])
})

it('gives each model a name of its own, and refuses one that fits two', async () => {
  const { root, library, put } = shelf()
  for (const name of ['a/Gull-Q4_0', 'b/Gull-Q4_0', 'b/Gull-Q8_0']) await library.add(put(`${name}.gguf`))
  await expect(library.resolve('gull', root)).rejects.toThrow('any of Gull-Q4_0, Gull-Q4_0-2, Gull-Q8_0')
  expect(await library.resolve('gull-q4_0-2', root)).toBe(join(root, 'b', 'Gull-Q4_0.gguf'))
})

it('never writes over a library.json that it cannot read', async () => {
  const { dataDir, library, put } = shelf()
  writeFileSync(join(dataDir, 'library.json'), '{"added": [')
  await expect(library.add(put('Gull.gguf'))).rejects.toThrow('library.json cannot be read')
  expect(readFileSync(join(dataDir, 'library.json'), 'utf8')).toBe('{"added": [')
})

it('says before any load what 8 GB leaves of a 128k window', async () => {
  const { library, put } = shelf()
  const shape = { context_length: 131_072, block_count: 32, embedding_length: 4096 }
  const header = Object.entries({ ...shape, 'attention.head_count': 32, 'attention.head_count_kv': 8 })
  const path = put(
    'Long.gguf',
    chatGguf(Object.fromEntries(header.map(([key, value]) => [`llama.${key}`, value]))),
  )
  const said = async () => (await library.list()).map(({ fit }) => fit && describeFit(fit))
  await library.add(path)
  expect(await said()).toEqual(['Fits with 1 slot, 16k window of its 128k'])
  await library.configure(path, { context: 131_072 })
  expect(await said()).toEqual(['Too large for this machine with 1 slot, 128k window'])
  expect(library.catalogue().map(({ fit }) => fit.fits)).toEqual([true, false, false, false, true])
})

it.each([
  ['mmproj-F16.gguf', ['Eye-Q4_0.gguf', 'Eye-Q8_0.gguf', 'mmproj-BF16.gguf', 'mmproj-F16.gguf']],
  ['mmproj.gguf', ['model.gguf', 'mmproj.gguf']],
  ['mmproj-Eye-f16.gguf', ['Eye-Q4_0.gguf', 'Ear.gguf', 'mmproj-Ear-f16.gguf', 'mmproj-Eye-f16.gguf']],
  ['Eye.mmproj-Q8_0.gguf', ['Eye.Q4_0.gguf', 'Ear.gguf', 'Eye.mmproj-Q8_0.gguf']],
  [
    'a_Eye-GGUF_mmproj-model-f16.gguf',
    ['a_Eye-GGUF_Eye-Q4_0.gguf', 'b.gguf', 'a_Eye-GGUF_mmproj-model-f16.gguf'],
  ],
  [null, ['Eye-Q4_0.gguf', 'Ear-Q4_0.gguf', 'mmproj-F16.gguf']],
  [null, ['Eye-Q4_0.gguf', 'mmproj-Ear-f16.gguf']],
  [null, ['Eye-Large-Q4_0.gguf', 'Eye-Q4_0.gguf', 'mmproj-Eye-Q4_0.gguf']],
])('takes %s for the projector of the first of %j', (projector, names) => {
  expect(projectorAmong(names[0] ?? '', names)).toBe(projector)
})
