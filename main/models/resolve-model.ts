import { statSync } from 'node:fs'
import { basename, join, sep } from 'node:path'
import { FlotillaError } from '../../shared/errors.ts'
import type { LibraryModel } from '../../shared/library.ts'
import { resolveUserPath } from '../settings/user-path.ts'
import { CATALOGUE, catalogueEntry } from './catalogue.ts'

/** The path that `--model` means. The library is searched only if no file has that path. */
export async function resolveModel(
  typed: string,
  baseDir: string,
  folder: string,
  list: () => Promise<LibraryModel[]>,
): Promise<string> {
  const path = resolveUserPath(typed, baseDir)
  const stats = kindAt(path)
  if (stats === 'file') return path
  const models = await list()
  const wanted = typed.toLowerCase()
  const entry = catalogueEntry(wanted)
  const [repository = '', quantisation] = wanted.split(':')
  // `pull` keeps a file that is the catalogue's at the top of the folder, whichever way it was named.
  const hubName = (path: string): string => {
    const listed = CATALOGUE.find(({ file }) => join(folder, file) === path)
    return (listed ? join(folder, listed.repository, listed.file, sep) : join(path, sep)).toLowerCase()
  }
  const pulled = (model: LibraryModel, prefix: string): boolean =>
    repository.includes('/') &&
    hubName(model.path).startsWith(join(folder, repository, sep).toLowerCase()) &&
    (quantisation === undefined || model.quantisation?.toLowerCase() === prefix + quantisation)
  const words = (text: string): string => text.toLowerCase().replace(/[-_\s]+/g, ' ')
  const tests: ((model: LibraryModel) => boolean)[] = [
    ({ id }) => [wanted, `${wanted}:latest`].includes(id.toLowerCase()),
    (model) => entry !== undefined && model.path === join(folder, entry.file),
    (model) => basename(model.path).toLowerCase() === wanted,
    ({ name, problem }) => words(name) === words(typed) && problem?.kind !== 'format',
    (model) => pulled(model, ''),
    (model) => pulled(model, 'ud-'),
  ]
  const [match, ...others] = tests.map((test) => models.filter(test)).find((found) => found.length > 0) ?? []
  if (match && others.length > 0) {
    const ids = [match, ...others].map(({ id }) => id).join(', ')
    throw new FlotillaError('model', `"${typed}" could be any of ${ids}. Name one of them.`)
  }
  if (match?.problem?.kind === 'format' || match?.problem?.kind === 'missing')
    throw new FlotillaError('model', `${match.path} cannot be used. ${match.problem.message}`)
  if (match) return match.path
  // `checkGguf` says what is wrong with it.
  if (stats === 'other') return path
  if (entry)
    throw new FlotillaError('model', `${entry.name} is not downloaded. Run: flotilla models pull ${entry.id}`)
  const elsewhere = /^([~./\\]|\w:[/\\])/.test(typed)
    ? '. Check the path, or choose another model.'
    : `, and the library has no model named "${typed}". "flotilla models list" shows the names.`
  throw new FlotillaError('model', `The model file ${path} does not exist${elsewhere}`)
}

function kindAt(path: string): 'file' | 'other' | null {
  try {
    return statSync(path).isFile() ? 'file' : 'other'
  } catch {
    return null
  }
}
