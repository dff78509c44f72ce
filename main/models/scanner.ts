/** Looks at every model on disk. A file's header is read again only when the file has changed. */
import { realpath, stat } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { messageOf } from '../../shared/errors.ts'
import type { LibraryModel, ModelProblem, ModelSource } from '../../shared/library.ts'
import { modelName, quantisationOf } from '../../shared/model-name.ts'
import { inspectGguf } from '../gguf/check.ts'
import { type Needs, needsOf } from './estimate-fit.ts'
import { partsOf, stemOf } from './file-names.ts'
import { type Found, findModels, projectorBeside } from './find-models.ts'
import { otherAppsPlaces } from './places.ts'

export type Scanned = Omit<LibraryModel, 'fit' | 'settings' | 'trial'> & { needs: Needs | null }
type Facts = Pick<Scanned, 'bytes' | 'needs' | 'problem'>

export class Scanner {
  readonly #known = new Map<string, { stamp: string; facts: Facts }>()

  /** Flotilla's own first. A file that is reached twice is listed once. */
  async scan(ownFolder: string, added: string[]): Promise<Scanned[]> {
    const models: Scanned[] = []
    const seen = new Set<string>()
    const take = async (all: Found[], source: ModelSource, addedAs: string | null): Promise<void> => {
      for (const found of all) {
        const real = await realpath(found.path).catch(() => found.path)
        if (seen.has(real)) continue
        seen.add(real)
        const { path, projector = null } = found
        const name = found.name ?? modelName(path)
        const id = freeId(idOf(found), models)
        const quantisation = found.format ?? quantisationOf(found.name ?? path)
        models.push({
          id,
          name,
          path,
          source,
          addedAs,
          projector,
          quantisation,
          ...(await this.#facts(found)),
        })
      }
    }
    await take(await findModels(ownFolder), 'downloaded', null)
    for (const path of added) await take(await foundAt(path), 'added', path)
    for (const { source, folder } of await otherAppsPlaces())
      await take(await findModels(folder), source, null)
    return models
  }

  async #facts({ path, name, format }: Found): Promise<Facts> {
    const unusable = (kind: ModelProblem['kind'], message: string, bytes = 0): Facts => ({
      bytes,
      needs: null,
      problem: { kind, message },
    })
    if (format) return unusable('format', explainFormat(format))
    const parts = await Promise.all(partsOf(path).map((part) => stat(part).catch(() => null)))
    if (!parts[0])
      return unusable(
        'missing',
        'It is not there now. If it is on a drive, connect the drive and search again.',
      )
    if (parts[0].isDirectory()) return unusable('missing', 'This folder holds no GGUF model now.')
    const stamp = parts.map((part) => `${part?.size} ${part?.ctimeMs}`).join()
    const known = this.#known.get(path)
    if (known?.stamp === stamp) return known.facts
    const bytes = parts.reduce((sum, part) => sum + (part?.size ?? 0), 0)
    // Only Ollama's files come with a name. It keeps their templates beside them, in a form of its own.
    const noChat = name
      ? 'Its file has no chat template. If it chats in Ollama, add Ollama as an endpoint.'
      : 'It has no chat template, so it is an embedding or base model.'
    const facts = await inspectGguf(path).then(
      (header): Facts =>
        header.metadata.has('tokenizer.chat_template')
          ? { bytes, needs: needsOf(header, bytes), problem: null }
          : unusable('no-chat', noChat, bytes),
      (error: unknown) => unusable('broken', messageOf(error), bytes),
    )
    this.#known.set(path, { stamp, facts })
    return facts
  }
}

export function explainFormat(format: string): string {
  return `It is in ${format} format, and Flotilla runs GGUF. Get a GGUF version of it, or serve it from another app and add that as an endpoint.`
}

/** What the user added is listed even while it is gone or empty, so that it can be explained and removed. */
async function foundAt(path: string): Promise<Found[]> {
  const isFolder = (await stat(path).catch(() => null))?.isDirectory()
  const found = isFolder ? await findModels(path) : [{ path, projector: await projectorBeside(path) }]
  return found.length > 0 ? found : [{ path }]
}

function idOf({ path, name }: Found): string {
  const stem = stemOf(basename(path))
  return name ?? (stem === 'model' ? basename(dirname(path)) : stem)
}

function freeId(wanted: string, models: Scanned[]): string {
  const taken = (id: string): boolean => models.some((model) => model.id.toLowerCase() === id.toLowerCase())
  let id = wanted
  for (let count = 2; taken(id); count++) id = `${wanted}-${count}`
  return id
}
