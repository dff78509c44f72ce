/** An entry with its variables filled in: exactly what is run, or called. */
import { existsSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, resolve, sep } from 'node:path'
import { parseEnv } from 'node:util'
import { FlotillaError } from '../../../shared/errors.ts'
import { decodeConfig } from '../../settings/config-text.ts'
import { commandEnvironment, type Environment } from '../../workspace/commands/environment.ts'
import { causeOf } from '../../workspace/file-errors.ts'
import { isWithin, realPath } from '../../workspace/paths.ts'
import { unconfinedEnvironment } from '../unconfined.ts'
import type { Entry } from './entry.ts'

export interface Launch extends Pick<Entry, 'transport' | 'target' | 'args' | 'headers'> {
  cwd: string
  env: Environment
  /** Values that must not reach the log or the model. */
  secrets: string[]
}

export interface Places {
  /** Where it runs, unless it has a `cwd`. */
  home: string
  /** The session's folder, for a server that runs once a project. */
  folder: string | null
  /** Where the agents of the session that first wanted it can write. */
  projects?: string[]
}

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|COOKIE|AUTH(?!_SOCK|ORITY|OR_)|(^|_)PAT$/i
const MIN_SECRET = 8

const refusal = (message: string): FlotillaError => new FlotillaError('input', message)

export async function launchOf(entry: Entry, { home, folder, projects = [] }: Places): Promise<Launch> {
  const login = await commandEnvironment()
  const secrets: string[] = []
  const fill = (text: string, known: Environment): string =>
    text.replace(/\$\{([^{}]+)\}/g, (whole, inner: string) => {
      const value = variable(inner, known, folder) ?? whole
      if (SECRET_NAME.test(inner)) secrets.push(value)
      return value
    })
  const filled = (pairs: Record<string, string>, known: Environment): Record<string, string> =>
    Object.fromEntries(Object.entries(pairs).map(([name, value]) => [name, fill(value, known)]))

  const envFile = entry.envFile && resolve(home, atHome(fill(entry.envFile, login)))
  const own = { ...(envFile && (await readEnvFile(envFile, folder))), ...filled(entry.env, login) }
  const known = { ...login, ...own }
  const headers = filled(entry.headers, known)
  for (const [name, value] of Object.entries({ ...own, ...headers })) {
    if (value && SECRET_NAME.test(name)) secrets.push(value, value.replace(/^\w+ /, ''))
  }
  const cwd = resolve(home, atHome(fill(entry.cwd ?? '.', known)))
  const words = entry.transport === 'stdio' ? commandWords(entry, cwd) : [entry.target]
  const [target = '', ...args] = words.map((word) => atHome(fill(word, known)))
  secrets.push(...[target, ...args, ...Object.values(own)].flatMap(secretsInAddress))
  if (entry.transport !== 'stdio' && !/^https?:$/.test(URL.parse(target)?.protocol ?? ''))
    throw refusal('Its url must be an address that starts with http:// or https://.')
  if (entry.transport === 'stdio' && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw refusal(`Its cwd, ${cwd}, is not a folder.`)
  // A server gets the keys that its entry names, and no others.
  const inherited = Object.entries(login).filter(([name]) => !SECRET_NAME.test(name))
  const env = { ...(await unconfinedEnvironment(Object.fromEntries(inherited), projects)), ...own }
  const long = secrets.filter(({ length }) => length >= MIN_SECRET).sort((a, b) => b.length - a.length)
  return { transport: entry.transport, target, args, cwd, env, headers, secrets: long }
}

export function redact(text: string, secrets: string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text)
}

function secretsInAddress(text = ''): string[] {
  const url = URL.parse(text)
  if (url === null) return []
  return [
    url.password,
    ...[...url.searchParams].flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : [])),
  ]
}

/** Undefined for what is no variable of ours, such as a shell's `${1}`. */
function variable(inner: string, known: Environment, folder: string | null): string | undefined {
  if (inner === 'userHome') return homedir()
  if (inner === 'pathSeparator' || inner === '/') return sep
  if (/^(workspaceFolder(Basename)?|workspaceRoot|CLAUDE_PROJECT_DIR)(:-.*)?$/.test(inner)) {
    if (folder === null) throw refusal(`It uses \${${inner}}, so it starts only for a project.`)
    return inner.endsWith('Basename') ? basename(folder) : folder
  }
  if (inner.startsWith('input:'))
    throw refusal(`Nothing asks for \${${inner}} here. Put the value in its place, or \${env:NAME}.`)
  const [, name, fallback] = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/.exec(inner) ?? []
  if (name === undefined) return undefined
  const value = known[name] || (fallback ?? known[name])
  if (value === undefined) throw refusal(`It uses the variable ${name}, which is not set.`)
  return value
}

function atHome(word: string): string {
  return word.replace(/^~(?=$|[\\/])/, () => homedir())
}

/** Cursor takes a whole command line as the command. */
function commandWords({ target, args }: Entry, cwd: string): string[] {
  const spacedPath = /^(\S*[\\/]|\$\{)/.test(target) && args.length > 0
  if (spacedPath || existsSync(resolve(cwd, atHome(target)))) return [target, ...args]
  const words = target.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []
  return [...words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2')), ...args]
}

async function readEnvFile(path: string, folder: string | null): Promise<Environment> {
  // A variable such as NODE_OPTIONS runs code, outside the sandbox.
  const [real, root] = await Promise.all([realPath(path), folder && realPath(folder)])
  if (root && isWithin(root, real) && !isWithin(resolve(root, '.flotilla'), real))
    throw refusal('Its envFile lies where an agent can write. Move it into .flotilla, or out of the project.')
  const bytes = await readFile(path).catch((error: unknown) => {
    throw refusal(`Its envFile, ${path}, cannot be read: ${causeOf(error)}.`)
  })
  return parseEnv(decodeConfig(bytes).text)
}
