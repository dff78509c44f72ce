import { existsSync } from 'node:fs'
import { realpath, rm, stat } from 'node:fs/promises'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { type LibraryModel, type ModelSettings, type ModelTrial, SOURCE_NAMES } from '../../shared/library.ts'
import { modelName } from '../../shared/model-name.ts'
import type { CatalogueModel, Download, ModelChoice } from '../../shared/models.ts'
import { WorkQueue } from '../base/work-queue.ts'
import { checkGguf } from '../gguf/check.ts'
import { SettingsFile } from '../settings/settings-file.ts'
import { CATALOGUE, catalogueEntry, recommendedModel, thisMachine } from './catalogue.ts'
import { projectorTarget } from './download-plan.ts'
import { Downloads } from './downloads.ts'
import { estimateFit, type Machine } from './estimate-fit.ts'
import { partsOf } from './file-names.ts'
import { findModels, MAX_DEPTH, projectorBeside } from './find-models.ts'
import { gpuMemory } from './gpu-memory.ts'
import { LibraryFile } from './library-file.ts'
import { resolveModel } from './resolve-model.ts'
import { explainFormat, Scanner } from './scanner.ts'

/** Every local model: downloaded, added by hand, or found in another app's folder. Any process may use it. */
export class ModelLibrary {
  readonly downloads: Downloads
  readonly file: LibraryFile
  readonly #folder: string
  readonly #settings: SettingsFile
  readonly #scanner = new Scanner()
  readonly #onChange: () => void
  #machine: Machine
  #measured: Promise<Machine> | null = null
  #models: LibraryModel[] | null = null
  #catalogue: CatalogueModel[] = []
  readonly #scans = new WorkQueue()

  /** `onChange` is called when `download`, `models` or `catalogue()` has changed. Nothing is searched until asked. */
  constructor(dataDir: string, onChange: () => void = () => {}, machine: Machine = thisMachine()) {
    const folder = resolve(dataDir, 'models')
    this.#folder = folder
    this.#settings = new SettingsFile(dataDir)
    this.#onChange = onChange
    this.#machine = machine
    this.file = new LibraryFile(dataDir)
    const onArrival = (id: string, path: string): Promise<void> => this.#arrived(id, path)
    this.downloads = new Downloads({ dataDir, folder, file: this.file, onChange, onArrival })
  }

  /** Without the GPU's memory until `measure` or the first search has ended. */
  get machine(): Machine {
    return this.#machine
  }

  measure(): Promise<Machine> {
    this.#measured ??= (async () => {
      const { gpu, vramBytes } = this.#machine
      if (gpu && vramBytes === undefined) this.#machine = { ...this.#machine, vramBytes: await gpuMemory() }
      return this.#machine
    })()
    return this.#measured
  }

  /** As of the last search, or null before the first. */
  get models(): LibraryModel[] | null {
    return this.#models
  }

  /** As of the last search. */
  catalogue(): CatalogueModel[] {
    return this.#catalogue
  }

  /** The models of the last search, making the first if need be. Those with a `problem` cannot be used. */
  async list(): Promise<LibraryModel[]> {
    await this.#scans.drained()
    return this.#models ?? this.refresh()
  }

  async refresh(): Promise<LibraryModel[]> {
    const models = await this.#scan()
    this.#onChange()
    return models
  }

  /** Of any model's file, in the library or not. */
  async projectorOf(path: string): Promise<string | null> {
    const listed = (await this.list()).find((model) => model.path === path)?.projector
    return listed && existsSync(listed) ? listed : projectorBeside(path)
  }

  nameOf(path: string): string {
    return this.#models?.find((model) => model.path === path)?.name ?? modelName(path)
  }

  /** To lay over the app's settings, and under a task's flags. */
  settingsOf({ model, endpoint }: ModelChoice): ModelSettings {
    return (endpoint === null && model !== null && this.file.read().settings[model]) || {}
  }

  get download(): Download | null {
    return this.downloads.current
  }

  /** Downloads a model of the catalogue or the hub, with its projector. Null if it was paused. */
  fetch(id: string): Promise<string | null> {
    return this.downloads.fetch(id)
  }

  /** Whether a download that has arrived at `path` may become the app's model. The hub has embedding models too. */
  isForTasks(id: string, path: string): boolean {
    const entry = catalogueEntry(id)
    return entry ? !entry.vision : this.#models?.find((model) => model.path === path)?.problem === null
  }

  /** For `--model FILE|NAME`: an existing path, else a model in the library. */
  resolve(fileOrName: string, baseDir: string): Promise<string> {
    return resolveModel(fileOrName, baseDir, this.#folder, () => this.refresh())
  }

  /** Adds a GGUF file or a folder, where it is, and returns the models that it holds. `path` is absolute. */
  async add(path: string): Promise<LibraryModel[]> {
    const isFolder = (await stat(path).catch(() => null))?.isDirectory()
    const paths = isFolder ? await modelsInFolder(path) : await checkGguf(path).then(() => [path])
    const real = new Set(await Promise.all(paths.map((each) => realpath(each).catch(() => each))))
    const held = async (): Promise<LibraryModel[]> => {
      const models = await this.refresh()
      const reals = await Promise.all(models.map((model) => realpath(model.path).catch(() => '')))
      return models.filter((_model, index) => real.has(reals[index] ?? ''))
    }
    const known = await held()
    if (known.length === real.size && (!isFolder || known.every(({ addedAs }) => addedAs === null)))
      return known
    this.file.edit((records) => {
      records.added = [...new Set([...records.added, resolve(path)])]
    })
    return held()
  }

  /** Deletes a model that Flotilla downloaded, or forgets what was added. Nobody else's file is ever deleted. */
  async remove(path: string, unload?: (paths: string[]) => Promise<void>): Promise<void> {
    const models = await this.refresh()
    const model = models.find((other) => other.path === path)
    if (model === undefined) return
    const leaving =
      model.addedAs === null ? [model] : models.filter(({ addedAs }) => addedAs === model.addedAs)
    await unload?.(leaving.map((each) => each.path))
    if (model.addedAs === null) await this.#delete(model)
    this.file.edit((records) => {
      records.added = records.added.filter((added) => added !== model.addedAs)
      delete records.settings[path]
      delete records.trials[path]
    })
    await this.refresh()
  }

  async configure(path: string, settings: ModelSettings): Promise<void> {
    this.file.edit((records) => {
      records.settings[path] = settings
      // It was measured under other settings.
      delete records.trials[path]
    })
    await this.refresh()
  }

  async recordTrial(path: string, trial: ModelTrial): Promise<void> {
    this.file.edit((records) => {
      records.trials[path] = trial
    })
    await this.refresh()
  }

  async #delete({ path, source, name }: LibraryModel): Promise<void> {
    // A link in the models folder may lead into somebody else's.
    const inside = async (): Promise<boolean> =>
      `${await realpath(dirname(path))}${sep}`.startsWith(`${await realpath(this.#folder)}${sep}`)
    if (source !== 'downloaded' || !(await inside())) {
      const owner = source === 'downloaded' ? 'another folder' : SOURCE_NAMES[source]
      throw new FlotillaError('input', `${name} belongs to ${owner}, so Flotilla does not delete it.`)
    }
    for (const file of [...partsOf(path), projectorTarget(path)])
      await rm(file, { force: true }).catch((cause: unknown) => {
        const message = `${basename(file)} cannot be deleted: ${messageOf(cause)}. If it is loaded, unload it first.`
        throw new FlotillaError('input', message, { cause })
      })
  }

  /** On a CPU, a thought takes minutes. */
  async #arrived(id: string, path: string): Promise<void> {
    if (catalogueEntry(id)?.vision === false && !this.machine.gpu)
      this.file.edit(({ settings }) => {
        settings[path] ??= { thinking: false }
      })
    await this.#scan()
  }

  /** One at a time, so that an older search never overwrites a newer. */
  #scan(): Promise<LibraryModel[]> {
    return this.#scans.run(async () => {
      const scanned = await this.#scanner.scan(this.#folder, this.file.read().added)
      const machine = await this.measure()
      const { settings: own, trials } = this.file.read()
      const { settings: app } = this.#settings.read()
      const models: LibraryModel[] = []
      for (const { needs, ...model } of scanned) {
        const settings = own[model.path] ?? {}
        const fit = needs && (await estimateFit(needs, { ...app, ...settings }, machine))
        models.push({ ...model, fit, settings, trial: trials[model.path] ?? null })
      }
      this.#catalogue = await Promise.all(
        CATALOGUE.map(async ({ tokenBytes, trained, layers, ...entry }) => ({
          ...entry,
          fit: await estimateFit({ weights: entry.bytes, tokenBytes, trained, layers }, app, machine),
          recommended: entry.id === recommendedModel(machine)?.id,
          path:
            models.find(
              ({ path, problem, projector }) =>
                path === join(this.#folder, entry.file) &&
                problem?.kind !== 'broken' &&
                (!entry.vision || projector),
            )?.path ?? null,
        })),
      )
      this.#models = models
      return models
    })
  }
}

async function modelsInFolder(folder: string): Promise<string[]> {
  const found = await findModels(folder)
  const paths = found.filter(({ format }) => !format).map(({ path }) => path)
  if (paths.length > 0) return paths
  const why = found[0]?.format ? explainFormat(found[0].format) : `Flotilla looked ${MAX_DEPTH} folders deep.`
  throw new FlotillaError('model', `${folder} holds no GGUF model. ${why}`)
}
