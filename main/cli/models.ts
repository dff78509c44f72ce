/** `flotilla models …`. The library has no owner, so these work beside the app, which shows what they change. */

import type { Command } from 'commander'
import { FlotillaError } from '../../shared/errors.ts'
import { describeFit, type LibraryModel, SOURCE_NAMES } from '../../shared/library.ts'
import type { CatalogueModel, Download } from '../../shared/models.ts'
import { formatBytes } from '../base/format-bytes.ts'
import { catalogueEntry } from '../models/catalogue.ts'
import { lookUp } from '../models/download-plan.ts'
import { ModelLibrary } from '../models/library.ts'
import { callerDir, resolveDataDir } from '../settings/data-dir.ts'
import { SettingsFile } from '../settings/settings-file.ts'
import { resolveUserPath } from '../settings/user-path.ts'
import { EXIT } from './exit-status.ts'
import { printableJson } from './plain-text.ts'
import { print, STOP_SIGNALS, say } from './terminal.ts'

interface Options {
  dataDir?: string
  json?: boolean
}

export function addModelCommands(program: Command): void {
  const group = program.command('models').description('list, add or download models')
  group
    .command('list', { isDefault: true })
    .description('list the library, and what the catalogue offers')
    .option('--json', 'print the library as a JSON array')
    .action((_options, command: Command) => list(command.optsWithGlobals()))
  group
    .command('add <file>')
    .description('add a GGUF file or a folder of them, where it is')
    .action((file: string, _options, command: Command) => add(file, command.optsWithGlobals()))
  group
    .command('pull <name>')
    .description('download a model of the catalogue, or owner/name[:QUANTISATION] from Hugging Face')
    .action((name: string, _options, command: Command) => pull(name, command.optsWithGlobals()))
}

async function list(options: Options): Promise<void> {
  const library = new ModelLibrary(resolveDataDir(options.dataDir))
  const models = await library.list()
  const { error } = library.file.read()
  if (error !== null) say(error)
  if (options.json) return void process.stdout.write(`${printableJson(models, 2)}\n`)
  if (models.length > 0) print(table(models.map(modelRow)))
  for (const { id, done, total } of library.downloads.unfinished())
    say(`${formatBytes(done)} of ${formatBytes(total)} has arrived. To go on: flotilla models pull ${id}`)
  const offered = library.catalogue().filter(({ path }) => path === null)
  if (offered.length > 0)
    say(`\nTo download, with "flotilla models pull NAME":\n${table(offered.map(offerRow))}`)
  const best = offered.find(({ recommended }) => recommended)
  if (best && !models.some(({ problem }) => problem === null))
    say(
      `\nThere is no model yet. With no network here, download this file on another computer:\n` +
        `  https://huggingface.co/${best.repository}/resolve/main/${best.file}\n` +
        `Bring it over on a drive, and run: flotilla models add ${best.file}`,
    )
}

async function add(file: string, options: Options): Promise<void> {
  const dataDir = resolveDataDir(options.dataDir)
  const models = await new ModelLibrary(dataDir).add(resolveUserPath(file, callerDir()))
  print(table(models.map(modelRow)))
  await chooseIfFirst(dataDir, models)
}

async function pull(name: string, options: Options): Promise<void> {
  const dataDir = resolveDataDir(options.dataDir)
  const show = progressPrinter()
  const library: ModelLibrary = new ModelLibrary(dataDir, () => show(library.download))
  const id = name.includes('/') ? await chooseFile(name, library) : name.toLowerCase()
  for (const signal of STOP_SIGNALS) process.on(signal, () => library.downloads.pause())
  const path = await library.fetch(id).catch((error: unknown) => {
    // A download that fails is not bad usage, and so has another exit status.
    throw error instanceof FlotillaError && error.kind === 'download' ? new Error(error.message) : error
  })
  if (path === null) {
    say('Paused. The same command goes on from here.')
    process.exitCode = EXIT.cancelled
    return
  }
  const models = (await library.list()).filter((model) => model.path === path)
  print(table(models.map(modelRow)))
  if (!catalogueEntry(id)?.vision) await chooseIfFirst(dataDir, models)
}

async function chooseFile(name: string, library: ModelLibrary): Promise<string> {
  const { models, chosen } = await lookUp(name, await library.measure())
  const model = models.find(({ id }) => id === chosen)
  const others = models.filter((other) => other !== model).map((other) => other.quantisation ?? other.file)
  say(
    `Downloading ${model?.file}.${others.length > 0 ? ` The repository also has ${others.join(', ')}.` : ''}`,
  )
  if (model?.fits === false) say('It is larger than the memory that this machine can give it.')
  return chosen
}

/** So that `flotilla run` works straight after the first model has come. */
async function chooseIfFirst(dataDir: string, models: LibraryModel[]): Promise<void> {
  const file = new SettingsFile(dataDir)
  const { settings, error } = file.read()
  const [model, ...others] = models.filter(({ problem }) => problem === null)
  if (!model || others.length > 0 || error !== null || settings.model !== null || settings.endpoint !== null)
    return
  await file.update({ model: model.path })
  say(`${model.name} is now the app's model.`)
}

/** One line that is redrawn at a terminal, and elsewhere a line for each tenth. */
function progressPrinter(): (download: Download | null) => void {
  let lastTenth = -1
  return (download) => {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K')
    if (download?.state === 'verifying' && process.stderr.isTTY) process.stderr.write('Checking the SHA-256')
    if (download?.state !== 'downloading' || !download.total) return
    const { done, total, bytesPerSecond } = download
    const speed = bytesPerSecond ? `, ${formatBytes(bytesPerSecond)}/s` : ''
    const line = `${Math.floor((done * 100) / total)}%: ${formatBytes(done)} of ${formatBytes(total)}${speed}`
    const tenth = Math.floor((done * 10) / total)
    if (process.stderr.isTTY) process.stderr.write(line)
    else if (tenth !== lastTenth) say(line)
    lastTenth = tenth
  }
}

function modelRow({ id, bytes, source, fit, problem, projector }: LibraryModel): string[] {
  const verdict = problem?.message ?? (fit ? describeFit(fit) : '')
  return [
    id,
    bytes ? formatBytes(bytes) : '',
    SOURCE_NAMES[source],
    verdict + (projector ? '; sees images' : ''),
  ]
}

function offerRow({ id, bytes, projectorBytes, fit, recommended, vision }: CatalogueModel): string[] {
  const remark = recommended ? ' (recommended)' : vision ? ' (only describes images)' : ''
  return [`  ${id}`, formatBytes(bytes + projectorBytes), describeFit(fit) + remark]
}

function table(rows: string[][]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(width(column))).join('  ')
  return rows.map((row) => line(row).trimEnd()).join('\n')
}
