/** What a bundle's files say. */
import { join } from 'node:path'
import { isScalar, type Pair } from 'yaml'
import { FlotillaError } from '../../../shared/errors.ts'
import { describeWhen, type Hook } from '../../../shared/hooks.ts'
import type { Rule } from '../../../shared/rules.ts'
import type { Runnable } from '../../../shared/trust.ts'
import { readHooks } from '../../settings/config-hooks.ts'
import { isEmpty, keyOf, quoted, type Reading, resolved } from '../../settings/config-kinds.ts'
import { readRules } from '../../settings/config-rules.ts'
import { nearestKey } from '../../settings/nearest-key.ts'
import { readList, readYaml, yamlNamed } from '../yaml-file.ts'

interface Manifest {
  name: string
  version: string | null
  description: string
}

/** A bundle's files, wherever they are. */
export interface Files {
  folder: string
  paths: string[]
  /** Null for a file that is not to be loaded. */
  read(path: string): Buffer | null
}

export interface Contents extends Manifest {
  rules: Rule[]
  hooks: Hook[]
  /** Paths in the bundle. */
  skills: string[]
  memories: string[]
}

const MAX_SCRIPT_BYTES = 20_000
const FIELDS = ['name', 'version', 'description', 'author', 'license', 'homepage']
/** It names a folder, on any system. */
const NAME = /^(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z\d][a-z\d_-]{0,59}$/

/** Throws at the first mistake. */
export function readContents(files: Files): Contents {
  const path = yamlNamed(files.paths, 'bundle')
  const bytes = path === undefined ? null : files.read(path)
  if (path === undefined || bytes === null)
    throw new FlotillaError('input', `${files.folder} is not a bundle: it has no bundle.yaml.`)
  const loadable = (pattern: RegExp): string[] => files.paths.filter((each) => pattern.test(each))
  return {
    ...readYaml(join(files.folder, path), bytes, readManifest),
    rules: listIn(files, 'rules', readRules),
    hooks: hooksIn(files),
    skills: loadable(/^skills\/[^/]+\/SKILL\.md$/i),
    memories: loadable(/^memories\/[^/]+\.md$/i),
  }
}

export function hooksIn(files: Files, folder = ''): Hook[] {
  return listIn(files, 'hooks', readHooks, folder)
}

/** Whether it restrains an agent, so that its lapse must not pass. */
export function hasGuards({ rules, hooks }: Pick<Contents, 'rules' | 'hooks'>): boolean {
  return rules.length > 0 || hooks.some(({ required }) => required)
}

export function hookRunnable(hook: Hook): Runnable {
  return { kind: 'hook', name: hook.id, about: describeWhen(hook), command: hook.command }
}

export function holdingsOf({ hooks, rules, skills, memories }: Contents): Runnable[] {
  return [
    ...hooks.map(hookRunnable),
    ...rules.map(
      ({ id, verdict, tool, command, path }): Runnable => ({
        kind: 'rule',
        name: id,
        about: `${{ allow: 'allows without asking', ask: 'asks before', deny: 'denies' }[verdict]}: ${tool?.join(', ') ?? (command ? 'shell' : 'any tool')}${command || path ? ', where this matches' : ''}`,
        command: [command, path].filter(Boolean).join('\n') || undefined,
      }),
    ),
    ...skills.map((path): Runnable => ({ kind: 'skill', name: path.split('/')[1] ?? path, about: '' })),
    ...memories.map((path): Runnable => ({ kind: 'memory', name: path.slice(9, -3), about: '' })),
  ]
}

/** The files that its hooks' commands name, since a command alone says little of what runs. */
export function scriptsOf({ paths, read }: Files, { hooks }: Contents): Runnable[] {
  return paths
    .filter((path) => hooks.some(({ command }) => command.includes(path)))
    .map((path) => {
      const bytes = read(path)
      if (bytes === null || bytes.length > MAX_SCRIPT_BYTES || bytes.includes(0))
        return { kind: 'script', name: path, about: 'not text of up to 20 KB, so not shown' }
      return {
        kind: 'script',
        name: path,
        about: '',
        command: bytes.toString().replaceAll('\r\n', '\n').trim(),
      }
    })
}

function listIn<Item>(
  files: Files,
  key: string,
  read: (pair: Pair, reading: Reading) => Item[],
  folder = '',
): Item[] {
  const path = yamlNamed(files.paths, folder + key)
  if (path === undefined) return []
  const bytes = files.read(path)
  if (bytes === null) throw new FlotillaError('input', `${join(files.folder, path)} changed as it was read.`)
  return readList(join(files.folder, path), bytes, key, read)
}

function readManifest(pairs: Pair[], reading: Reading): Manifest {
  const fields = new Map<string, string>()
  for (const pair of pairs) {
    const field = keyOf(pair).toLowerCase()
    const value = resolved(pair.value, reading)
    const refuse = (message: string): void => reading.refuse(pair.key, message)
    if (field === 'rules' || field === 'hooks') refuse(`${field} go in ${field}.yaml, beside this file.`)
    if (!FIELDS.includes(field))
      refuse(`${quoted(field)} is not a field of a bundle. The nearest is "${nearestKey(field, FIELDS)}".`)
    if (isEmpty(value)) continue
    const text = isScalar(value) ? String(value.value).trim() : ''
    if (text === '' || text.length > 1000) refuse(`${field} must be one text of up to 1,000 characters.`)
    if (text.includes('\uFFFD'))
      refuse(`${field} has characters that cannot be read. Save the file as UTF-8.`)
    if (field === 'name' && !NAME.test(text.toLowerCase()))
      refuse(`${quoted(text)} cannot name a bundle. Use up to 60 letters from a to z, digits and dashes.`)
    fields.set(field, text)
  }
  const name = fields.get('name')?.toLowerCase() ?? ''
  if (name === '') reading.refuse(null, 'A bundle needs a name, such as "name: house-style".')
  return { name, version: fields.get('version') ?? null, description: fields.get('description') ?? '' }
}
