/** What the user is shown before trusting a project, in the window and on the command line. */

import { FlotillaError } from '../../shared/errors.ts'
import type { Runnable, Site, TrustView } from '../../shared/trust.ts'
import { shownPath } from '../workspace/paths.ts'
import { hasGuards, holdingsOf, hookRunnable } from './bundles/contents.ts'
import { projectBundles } from './bundles/load.ts'
import { projectHooks } from './loadout.ts'
import type { Entry } from './mcp/entry.ts'
import { projectServers } from './mcp/files.ts'
import { recordTrust, type Trust, trustOf } from './trust.ts'

const MAX_SHOWN_BYTES = 200_000
const SECRET = /key|token|secret|password|authorization/i

export function viewTrust(dataDir: string, site: Site): TrustView {
  const trust = trustOf(dataDir, site)
  const { state, hash, earlier } = trust
  const before = new Map(earlier?.files)
  const changeOf = (path: string): TrustView['files'][number]['change'] => {
    if (earlier === null || before.get(path) === trust.files.get(path)) return null
    return !before.has(path) ? 'added' : trust.files.has(path) ? 'changed' : 'removed'
  }
  const paths = [...new Set([...trust.files.keys(), ...before.keys()])].sort()
  const { runs, problems } = survey(trust)
  const files = paths.map((path) => ({ path, change: changeOf(path) }))
  return {
    project: site.project,
    folder: site.folder,
    state,
    hash,
    runs,
    files,
    problems,
    blocks: earlier?.guards ?? false,
  }
}

export async function grantTrust(dataDir: string, site: Site, hash: string): Promise<void> {
  const trust = trustOf(dataDir, site)
  if (trust.hash !== hash)
    throw new FlotillaError(
      'input',
      "The project's files have changed since they were shown. Look at them again.",
    )
  const { problems, guards } = survey(trust)
  if (problems[0]) throw new FlotillaError('input', `The project was not trusted. ${problems[0]}`)
  await recordTrust(dataDir, site.project, trust, guards)
}

export function trustFileText(dataDir: string, site: Site, path: string): string {
  const { files, read } = trustOf(dataDir, site)
  if (!files.has(path)) throw new FlotillaError('input', `${path} is no longer there.`)
  const bytes = read(path)
  if (bytes === null || bytes.length > MAX_SHOWN_BYTES || bytes.includes(0))
    throw new FlotillaError('input', `${path} is not text of up to 200 KB. Look at it in the project.`)
  return bytes
    .toString()
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n')
}

/** For a task that runs without what the project has. */
export function leftOutNotice(trust: Trust): string | null {
  if (trust.state !== 'untrusted' && trust.state !== 'changed') return null
  const names = [
    ...projectHooks(trust).hooks.map(({ name }) => `hook ${name}`),
    ...projectBundles(trust).map(({ name }) => `bundle ${name}`),
    ...projectServers(trust).flatMap(({ name, entry }) =>
      entry && !entry.disabled ? `MCP server ${name}` : [],
    ),
  ]
  const listed = names.slice(0, 8).join(', ') + (names.length > 8 ? ` and ${names.length - 8} more` : '')
  const why = trust.state === 'changed' ? 'has changed since you trusted it' : 'is not trusted'
  return `The project ${why}, so this task leaves out its ${listed || 'extensions'}. Review it in the window, or with "flotilla trust".`
}

function survey(trust: Trust): { runs: Runnable[]; problems: string[]; guards: boolean } {
  const { hooks, problem } = projectHooks(trust)
  const bundles = projectBundles(trust)
  const servers = projectServers(trust).map(({ name, source, entry, unread, held }): Runnable => {
    if (unread)
      return { kind: 'file', name: shownPath(trust.root, source), about: `cannot be read. ${held?.note}` }
    if (entry === null) return { kind: 'MCP server', name, about: `does not run. ${held?.note}` }
    const about = entry.disabled ? 'disabled' : entry.transport === 'stdio' ? 'a program' : 'an address'
    return { kind: 'MCP server', name, about, command: launchText(entry) }
  })
  const bundled = bundles.flatMap(({ name, contents }): Runnable[] => [
    { kind: 'bundle', name, about: contents?.description ?? '' },
    ...(contents ? holdingsOf(contents) : []).map((held) => ({ ...held, name: `${name}/${held.name}` })),
  ])
  return {
    runs: [...hooks.map(hookRunnable), ...bundled, ...servers],
    problems: [trust.problem, problem, ...bundles.map((each) => each.problem)].filter(
      (each) => each !== null,
    ),
    guards:
      hasGuards({ hooks, rules: [] }) || bundles.some(({ contents }) => contents && hasGuards(contents)),
  }
}

/** A secret that is written out is not repeated. A variable shows, since it says what the server would be given. */
function launchText({ target, args, env, envFile, cwd, headers }: Entry): string {
  const word = (text: string): string => (/^[^\s"']+$/.test(text) ? text : JSON.stringify(text))
  const shown = (name: string, value: string): string =>
    SECRET.test(name) && /^[\w .=-]+$/.test(value) ? '…' : value
  return [
    [target, ...args.map(word)].join(' '),
    cwd && `in ${cwd}`,
    envFile && `with the variables in ${envFile}`,
    ...Object.entries(env).map(([name, value]) => `with ${name}=${word(shown(name, value))}`),
    ...Object.entries(headers).map(([name, value]) => `with ${name}: ${shown(name, value)}`),
  ]
    .filter(Boolean)
    .join('\n')
}
