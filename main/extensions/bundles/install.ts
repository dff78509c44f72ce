/** Installed bundles: a copy of each in the data folder, and beside it a record of its files' hashes. */
import { randomUUID } from 'node:crypto'
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { type BundlePreview, EXAMPLE_BUNDLE } from '../../../shared/bundles.ts'
import { FlotillaError, messageOf } from '../../../shared/errors.ts'
import { sha256 } from '../../base/bytes.ts'
import { type Hashes, hashFiles, hashOfAll, readHashed } from '../hashes.ts'
import { yamlNamed } from '../yaml-file.ts'
import { type Files, holdingsOf, readContents, scriptsOf } from './contents.ts'
import { EXAMPLE_FILES } from './example.ts'

const recordSchema = z.object({
  source: z.string().nullable(),
  on: z.boolean(),
  files: z.array(z.tuple([z.string(), z.string()])),
  hasRules: z.boolean(),
  hasRequiredHooks: z.boolean(),
})

export type BundleRecord = z.infer<typeof recordSchema>

/** A folder that was put there by hand has no file on record. */
const NO_RECORD: BundleRecord = {
  source: null,
  on: true,
  files: [],
  hasRules: false,
  hasRequiredHooks: false,
}

export function bundleFolder(dataDir: string, name: string): string {
  return join(dataDir, 'bundles', name)
}

/** Also those of which only the folder or only the record is left. */
export function installedNames(dataDir: string): string[] {
  const folder = join(dataDir, 'bundles')
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return []
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith('.') && (!entry.isFile() || entry.name.endsWith('.json')))
    .map((entry) => (entry.isFile() ? entry.name.slice(0, -5) : entry.name))
  return [...new Set(names)].sort()
}

export function recordOf(dataDir: string, name: string): BundleRecord {
  try {
    return recordSchema.parse(JSON.parse(readFileSync(`${bundleFolder(dataDir, name)}.json`, 'utf8')))
  } catch {
    return NO_RECORD
  }
}

export function previewBundle(dataDir: string, source: string): BundlePreview {
  const files = filesAt(source)
  const contents = readContents(files)
  const { name, version, description } = contents
  const replaces = installedNames(dataDir).includes(name)
  return {
    source,
    name,
    version,
    description,
    holds: [...holdingsOf(contents), ...scriptsOf(files, contents)],
    hash: hashOfAll(files.hashes),
    replaces,
  }
}

/** It never yields, so no task of this process sees half of an update. */
export function installBundle(dataDir: string, source: string, hash: string): void {
  const files = filesAt(source)
  const changed = new FlotillaError(
    'input',
    `${source} has changed since it was shown. Nothing was installed.`,
  )
  if (hashOfAll(files.hashes) !== hash) throw changed
  const { name, rules, hooks } = readContents(files)
  const [folder, staged, old] = [bundleFolder(dataDir, name), scratchPath(dataDir), scratchPath(dataDir)]
  try {
    for (const path of files.paths) {
      const bytes = files.read(path)
      if (bytes === null) throw changed
      const runs = source !== EXAMPLE_BUNDLE && statSync(join(source, path)).mode & 0o100
      mkdirSync(dirname(join(staged, path)), { recursive: true, mode: 0o700 })
      writeFileSync(join(staged, path), bytes, { mode: runs ? 0o700 : 0o600, flush: true })
    }
    if (existsSync(folder)) renameSync(folder, old)
    renameSync(staged, folder)
    saveRecord(dataDir, name, {
      source,
      on: recordOf(dataDir, name).on,
      files: [...files.hashes],
      hasRules: rules.length > 0,
      hasRequiredHooks: hooks.some(({ required }) => required),
    })
  } catch (cause) {
    if (existsSync(old) && !existsSync(folder)) renameSync(old, folder)
    throw cause === changed
      ? cause
      : new FlotillaError('store', `${name} was not installed: ${messageOf(cause)}`)
  } finally {
    for (const path of [staged, old]) rmSync(path, { recursive: true, force: true })
  }
}

export function switchBundle(dataDir: string, name: string, on: boolean): void {
  checkInstalled(dataDir, name)
  saveRecord(dataDir, name, { ...recordOf(dataDir, name), on })
}

export function removeBundle(dataDir: string, name: string): void {
  checkInstalled(dataDir, name)
  const folder = bundleFolder(dataDir, name)
  for (const path of [folder, `${folder}.json`]) rmSync(path, { recursive: true, force: true })
}

function checkInstalled(dataDir: string, name: string): void {
  if (!installedNames(dataDir).includes(name))
    throw new FlotillaError('input', `No bundle named ${name} is installed.`)
}

function scratchPath(dataDir: string): string {
  return bundleFolder(dataDir, `.${randomUUID()}`)
}

function saveRecord(dataDir: string, name: string, record: BundleRecord): void {
  const temporary = scratchPath(dataDir)
  writeFileSync(temporary, JSON.stringify(record), { mode: 0o600, flush: true })
  renameSync(temporary, `${bundleFolder(dataDir, name)}.json`)
}

function filesAt(source: string): Files & { hashes: Hashes } {
  if (source === EXAMPLE_BUNDLE) {
    const hashes = new Map(Object.entries(EXAMPLE_FILES).map(([path, text]) => [path, sha256(text)]))
    return {
      folder: source,
      hashes,
      paths: [...hashes.keys()],
      read: (path) => Buffer.from(EXAMPLE_FILES[path] ?? ''),
    }
  }
  if (!isAbsolute(source) || !statSync(source, { throwIfNoEntry: false })?.isDirectory())
    throw new FlotillaError('input', `There is no folder ${source}.`)
  if (yamlNamed(readdirSync(source), 'bundle') === undefined)
    throw new FlotillaError('input', `${source} is not a bundle: it has no bundle.yaml.`)
  const hashes = hashFiles(source)
  return {
    folder: source,
    hashes,
    paths: [...hashes.keys()],
    read: (path) => readHashed(source, hashes, path),
  }
}
