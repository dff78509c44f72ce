/** Finds what looks like a model under a folder, by names alone. It only ever reads. */
import { readdir, readFile, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, relative, sep } from 'node:path'
import { z } from 'zod'
import { isModelFile, projectorAmong } from './file-names.ts'

export interface Found {
  path: string
  /** Where the file's own name says nothing. */
  name?: string
  projector?: string | null
  /** Set for a folder of weights that llama.cpp cannot run. */
  format?: 'MLX' | 'safetensors'
}

export const MAX_DEPTH = 6
const MAX_FOLDERS = 5_000
const MAX_MANIFEST_BYTES = 2 ** 20
const SKIPPED = /^(\.|blobs$|node_modules$|datasets--|spaces--|\$RECYCLE\.BIN$)/

const manifestSchema = z.object({ layers: z.array(z.object({ mediaType: z.string(), digest: z.string() })) })

export async function findModels(root: string): Promise<Found[]> {
  const found = await findOllamaModels(root)
  for await (const { folder, files } of walk(root)) {
    const models = files.filter(isModelFile)
    for (const name of models) {
      const projector = projectorAmong(name, files)
      found.push({ path: join(folder, name), projector: projector && join(folder, projector) })
    }
    const weights = files.some((name) => name.endsWith('.safetensors')) && files.includes('config.json')
    if (weights && models.length === 0) found.push(await otherFormat(folder))
  }
  return found
}

/** The projector that lies beside a model's file, if one does. */
export async function projectorBeside(path: string): Promise<string | null> {
  const name = projectorAmong(basename(path), await readdir(dirname(path)).catch(() => []))
  return name && join(dirname(path), name)
}

async function otherFormat(folder: string): Promise<Found> {
  const cached = /models--([^/\\]+)[/\\]snapshots/.exec(folder)?.[1]?.replace('--', '/')
  const name = cached ?? basename(folder)
  const config = await readJson(join(folder, 'config.json'))
  // MLX writes safetensors too, and notes its own quantisation in the configuration.
  const mlx = /mlx/i.test(name + basename(dirname(folder))) || Object.hasOwn(Object(config), 'quantization')
  return { path: folder, name, format: mlx ? 'MLX' : 'safetensors' }
}

/** Ollama names its files by hash, and says in `manifests/HOST/OWNER/MODEL/TAG` which is which. */
async function findOllamaModels(root: string): Promise<Found[]> {
  const manifests = join(root, 'manifests')
  const found: Found[] = []
  for await (const { folder, files } of walk(manifests)) {
    const [, owner, ...rest] = relative(manifests, folder).split(sep)
    for (const tag of files) {
      const { layers = [] } = manifestSchema.safeParse(await readJson(join(folder, tag))).data ?? {}
      const blob = (kind: string): string | null => {
        const { digest = '' } = layers.find(({ mediaType }) => mediaType.endsWith(`.image.${kind}`)) ?? {}
        return /^sha256:[\da-f]{64}$/.test(digest) ? join(root, 'blobs', digest.replace(':', '-')) : null
      }
      const path = blob('model')
      const model = (owner === 'library' ? rest : [owner, ...rest]).join('/')
      if (path) found.push({ path, name: `${model}:${tag}`, projector: blob('projector') })
    }
  }
  return found
}

/** Nearest folders first, through links, and never into one folder twice. What cannot be read is passed over. */
async function* walk(root: string): AsyncIterable<{ folder: string; files: string[] }> {
  const seen = new Set<string>()
  const queue = [{ folder: root, depth: 0 }]
  for (const { folder, depth } of queue) {
    const real = await realpath(folder).catch(() => null)
    if (real === null || seen.has(real)) continue
    seen.add(real)
    const files: string[] = []
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, entry.name)
      const kind = entry.isSymbolicLink() ? await stat(path).catch(() => null) : entry
      if (kind?.isFile()) files.push(entry.name)
      else if (kind?.isDirectory() && !SKIPPED.test(entry.name))
        if (depth < MAX_DEPTH && queue.length < MAX_FOLDERS) queue.push({ folder: path, depth: depth + 1 })
    }
    yield { folder, files: files.sort() }
  }
}

async function readJson(path: string): Promise<unknown> {
  try {
    return (await stat(path)).size > MAX_MANIFEST_BYTES ? null : JSON.parse(await readFile(path, 'utf8'))
  } catch {
    return null
  }
}
