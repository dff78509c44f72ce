/** Works out, from a repository's list of files, which ones make a model and where each goes. */
import { join, posix } from 'node:path'
import { FlotillaError } from '../../shared/errors.ts'
import type { HubListing } from '../../shared/library.ts'
import { quantisationOf } from '../../shared/model-name.ts'
import { CATALOGUE, catalogueEntry } from './catalogue.ts'
import { type Machine, weightsFit } from './estimate-fit.ts'
import { isModelFile, isProjector, partsOf, projectorAmong } from './file-names.ts'
import { type FileFacts, factsOf, fetchTree, type HubFile, type Tree } from './hub.ts'
import { type HubAddress, hubId, parseHubAddress } from './hub-address.ts'
import { withSystemNetwork } from './system-network.ts'

export interface PlannedFile {
  source: HubFile
  facts: FileFacts
  /** Relative to the models folder. */
  target: string
}

export interface Wanted {
  address: HubAddress
  file: string
  /** Of the model's first file, relative to the models folder. */
  target: string
}

const LIST_TIMEOUT_MS = 30_000
/** Most people's choice first. */
const USUAL = ['Q4_K_M', 'UD-Q4_K_M', 'UD-Q4_K_XL', 'MXFP4', 'Q4_K_S', 'Q4_0', 'Q5_K_M', 'Q8_0']

/** `id` is the catalogue's, or one from `lookUp`. */
export function wantedBy(id: string): Wanted {
  const entry = catalogueEntry(id)
  if (entry) return { address: parseHubAddress(entry.repository), file: entry.file, target: entry.file }
  const address = id.includes('/') ? parseHubAddress(id) : null
  if (!address?.file || !isSafe(address.file)) {
    const known = CATALOGUE.map((model) => model.id).join(', ')
    throw new FlotillaError(
      'input',
      `The catalogue has no "${id}". It has ${known}. For another model, write its owner/name on Hugging Face.`,
    )
  }
  const { repository, revision, file } = address
  const folder = revision === 'main' ? repository : `${repository}@${revision}`
  return { address, file, target: join(folder, file) }
}

/** The model's first file comes last, so that the library lists no model before all of it is there. */
export async function planDownload(
  { address, file, target }: Wanted,
  signal: AbortSignal,
): Promise<PlannedFile[]> {
  const tree = await list(address, signal)
  const { repository, revision } = address
  const planned = (name: string, to: string): PlannedFile => {
    const source = { repository, revision, file: name }
    return { source, facts: factsOf(tree, source), target: to }
  }
  const targets = partsOf(target)
  const parts = partsOf(file).map((part, index) => planned(part, targets[index] ?? target))
  const projector = projectorIn(tree, file)
  return [...(projector ? [planned(projector, projectorTarget(target))] : []), ...parts.reverse()]
}

/** Named after its model, since most repositories call theirs just `mmproj-F16.gguf`. */
export function projectorTarget(model: string): string {
  return model.replace(/[^/\\]+$/, 'mmproj-$&')
}

export async function lookUp(name: string, machine: Machine, signal?: AbortSignal): Promise<HubListing> {
  const address = parseHubAddress(name)
  const { repository, file, quantisation } = address
  const tree = await list(address, signal)
  const models = [...tree.keys()]
    .filter((path) => isModelFile(path) && isSafe(path) && !/imatrix[^/]{0,10}$/i.test(path))
    .map((path) => {
      const projector = projectorIn(tree, path)
      const sum = (names: string[]): number =>
        names.reduce((all, part) => all + (tree.get(part)?.size ?? 0), 0)
      const parts = partsOf(path)
      const listed = CATALOGUE.find((entry) => `${entry.repository}/${entry.file}` === hubId(address, path))
      return {
        id: listed?.id ?? hubId(address, path),
        file: path,
        quantisation: quantisationOf(path),
        bytes: sum(projector ? [...parts, projector] : parts),
        parts: parts.length,
        vision: projector !== null,
        fits: weightsFit(sum(parts), machine),
      }
    })
    .sort((a, b) => a.bytes - b.bytes)
  const [smallest] = models
  if (smallest === undefined) throw noGguf(repository, tree)
  const withQuantisation = (wanted: string): typeof models =>
    models.filter((model) => model.quantisation?.toLowerCase() === wanted.toLowerCase())
  const chosen = file
    ? models.find((model) => partsOf(model.file).includes(file))
    : quantisation
      ? (withQuantisation(quantisation)[0] ?? withQuantisation(`UD-${quantisation}`)[0])
      : (USUAL.flatMap(withQuantisation).find((model) => model.fits) ?? smallest)
  if (chosen) return { repository, models, chosen: chosen.id }
  const offered = models.map((model) => model.quantisation ?? model.file).join(', ')
  throw new FlotillaError('input', `${repository} has no model ${file ?? quantisation}. It has ${offered}.`)
}

async function list(address: HubAddress, cancel?: AbortSignal): Promise<Tree> {
  const timeout = AbortSignal.timeout(LIST_TIMEOUT_MS)
  try {
    return await withSystemNetwork(() =>
      fetchTree(address, AbortSignal.any(cancel ? [cancel, timeout] : [timeout])),
    )
  } catch (error) {
    if (!timeout.aborted) throw error
    throw new FlotillaError(
      'download',
      'Cannot reach the hub: no answer came in time. Check your connection.',
    )
  }
}

/** Beside the model, or at the top of a repository that keeps each quantisation in a folder. */
function projectorIn(tree: Tree, file: string): string | null {
  for (const folder of [posix.dirname(file), '.']) {
    const names = [...tree.keys()]
      .filter((path) => posix.dirname(path) === folder)
      .map((path) => posix.basename(path))
    const model = posix.basename(file)
    // A repository holds one model, whatever else its files are called.
    const name = projectorAmong(model, names.filter(isProjector)) ?? names.find(isProjector)
    if (name) return posix.join(folder, name)
  }
  return null
}

/** A name from the hub must stay inside the models folder, on every system. */
function isSafe(file: string): boolean {
  return file.split('/').every((part) => /^[^.\\:*?"<>|\p{Cc}][^\\:*?"<>|\p{Cc}]*$/u.test(part))
}

function noGguf(repository: string, tree: Tree): FlotillaError {
  const other = [...tree.keys()].some((path) => path.endsWith('.safetensors'))
  const format = /mlx/i.test(repository) ? 'MLX' : 'safetensors'
  const has = other ? `is in ${format} format, and Flotilla runs GGUF` : 'has no GGUF model'
  return new FlotillaError(
    'input',
    `${repository} ${has}. Search Hugging Face for "${posix.basename(repository)} GGUF", and use that repository.`,
  )
}
