/** A bundle as it is on disk now, held against the hashes that the user accepted. */
import { join } from 'node:path'
import { messageOf } from '../../../shared/errors.ts'
import { type Hashes, hashFiles, readHashed } from '../hashes.ts'
import type { Trust } from '../trust.ts'
import { yamlNamed } from '../yaml-file.ts'
import { type Contents, type Files, hooksIn, readContents } from './contents.ts'
import { type BundleRecord, bundleFolder, recordOf } from './install.ts'

export interface Bundle {
  name: string
  folder: string
  scope: 'user' | 'project'
  on: boolean
  origin: string | null
  /** The hashes that its files must have. */
  accepted: Hashes
  /** What passed the check. Null when not even the manifest did. */
  contents: Contents | null
  /** The files that have changed, are missing or have no hash. */
  faulty?: string[]
  /** What was left out, and why. */
  problem: string | null
  /** Its rules or required hooks are among that, so every tool is denied. */
  blocks: boolean
}

/** What no hook is taken to load, unless its command names it. */
const READING = /^(skills\/|memories\/|[^/]+\.md$|licen[cs]e$|rules\.ya?ml$)/i
const MAX_NAMED = 3

export function loadInstalled(dataDir: string, name: string): Bundle {
  const record = recordOf(dataDir, name)
  const folder = bundleFolder(dataDir, name)
  const accepted = new Map(record.files)
  const bundle = { name, folder, scope: 'user', on: record.on, origin: record.source, accepted } as const
  try {
    return { ...bundle, ...check(folder, accepted, record) }
  } catch (error) {
    const blocks = record.hasRules || record.hasRequiredHooks || accepted.size === 0
    return { ...bundle, contents: null, problem: messageOf(error), blocks }
  }
}

/** The project's trust covers their hashes. */
export function projectBundles(trust: Trust): Bundle[] {
  const paths = [...trust.files.keys()]
  const prefixes = paths.flatMap(
    (path) => /^(\.flotilla\/bundles\/[^/]+\/)bundle\.ya?ml$/i.exec(path)?.[1] ?? [],
  )
  return [...new Set(prefixes)].map((prefix) => {
    const own = [...trust.files].filter(([path]) => path.startsWith(prefix))
    const accepted = new Map(own.map(([path, hash]) => [path.slice(prefix.length), hash]))
    const folder = join(trust.root, prefix.slice(0, -1))
    const name = prefix.split('/')[2] ?? ''
    const bundle = { name, folder, scope: 'project', on: true, origin: null, accepted } as const
    try {
      return { ...bundle, contents: readContents(filesOf(folder, accepted)), problem: null, blocks: false }
    } catch (error) {
      return { ...bundle, contents: null, problem: messageOf(error), blocks: true }
    }
  })
}

function filesOf(folder: string, hashes: Hashes, paths = [...hashes.keys()]): Files {
  return { folder, paths, read: (path) => readHashed(folder, hashes, path) }
}

function check(
  folder: string,
  accepted: Hashes,
  record: BundleRecord,
): Pick<Bundle, 'contents' | 'faulty' | 'problem' | 'blocks'> {
  const now = hashFiles(folder)
  const all = [...new Set([...accepted.keys(), ...now.keys()])]
  const faulty = all.filter((path) => accepted.get(path) !== now.get(path))
  const sound = all.filter((path) => !faulty.includes(path))
  const whole =
    yamlNamed(sound, 'bundle') === undefined ? null : readContents(filesOf(folder, accepted, sound))
  const runs = (path: string): boolean =>
    !READING.test(path) || Boolean(whole?.hooks.some(({ command }) => command.includes(path)))
  const hooksLapse = whole === null || faulty.some(runs)
  const rulesLapse = yamlNamed(faulty, 'rules') !== undefined || (whole === null && record.hasRules)
  const fault = (path: string): string =>
    `${path} ${!now.has(path) ? 'is missing' : accepted.has(path) ? 'has changed' : 'has no recorded hash'}`
  const more = faulty.length > MAX_NAMED ? `, and so on for ${faulty.length - MAX_NAMED} more` : ''
  return {
    contents: whole && { ...whole, hooks: hooksLapse ? [] : whole.hooks },
    faulty,
    problem: faulty.length > 0 ? `${faulty.slice(0, MAX_NAMED).map(fault).join(', ')}${more}.` : null,
    blocks: rulesLapse || (hooksLapse && (record.hasRequiredHooks || mayRequire(filesOf(folder, now)))),
  }
}

function mayRequire(files: Files): boolean {
  try {
    return hooksIn(files).some(({ required }) => required)
  } catch {
    return true
  }
}
