/** Where servers are listed: the user's file, and a project's own. */

import { readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { FlotillaError, messageOf } from '../../../shared/errors.ts'
import { MAX_MCP_FILE_BYTES } from '../../../shared/mcp.ts'
import type { Site } from '../../../shared/trust.ts'
import { WorkQueue } from '../../base/work-queue.ts'
import { encodeConfig } from '../../settings/config-text.ts'
import { writeAtomic } from '../../workspace/atomic-write.ts'
import { type Trust, trustOf } from '../trust.ts'
import { decodeFile, type Written, writtenEntries } from './document.ts'
import { type Entry, readEntry } from './entry.ts'
import { prefixOf } from './names.ts'

/** The first to name a server wins, and the user's file comes last. */
export const PROJECT_FILES: string[] = ['.flotilla/mcp.json', '.mcp.json', '.cursor/mcp.json']

export interface Listed {
  name: string
  prefix: string
  source: string
  scope: 'user' | 'project'
  /** Where it runs, unless it has a `cwd`. */
  home: string
  /** Null when the entry, or the whole file, cannot be read. */
  entry: Entry | null
  /** It stands for a whole file that cannot be read. */
  unread?: true
  /** Why it does not run. */
  held: { state: 'off' | 'untrusted' | 'failed'; note?: string } | null
}

export const userFile = (dataDir: string): string => join(dataDir, 'mcp.json')

/** Reads the disk as it is now. It starts nothing and never throws. */
export function listServers(dataDir: string, site: Site | null): Listed[] {
  const trust = site && trustOf(dataDir, site)
  const path = userFile(dataDir)
  const all = [
    ...(trust ? projectServers(trust) : []),
    // Not in the project, where an agent could leave a package for `npx` to run.
    ...serversIn(() => readBytes(path), { source: path, scope: 'user', home: homedir() }),
  ]
  return all.map((server) => {
    const first = all.find(({ prefix, held }) => held === null && prefix === server.prefix)
    if (server.held !== null || first === undefined || first === server) return server
    return { ...server, held: { state: 'off', note: `"${first.name}" in ${first.source} takes its place.` } }
  })
}

export function projectServers(trust: Trust): Listed[] {
  const note =
    trust.state === 'changed'
      ? "The project's files have changed since you trusted it."
      : 'It runs once you trust the project.'
  return PROJECT_FILES.flatMap((path) =>
    serversIn(() => trust.read(path), { source: join(trust.root, path), scope: 'project', home: trust.root }),
  ).map((server) =>
    trust.state === 'trusted' || server.held ? server : { ...server, held: { state: 'untrusted', note } },
  )
}

function serversIn(read: () => Buffer | null, place: Pick<Listed, 'source' | 'scope' | 'home'>): Listed[] {
  const failed = (error: unknown) =>
    ({ entry: null, held: { state: 'failed', note: messageOf(error) } }) as const
  const listed = (written: Written): Listed => {
    const named = { ...place, name: written.name, prefix: prefixOf(written.name) }
    try {
      const entry = readEntry(written)
      return { ...named, entry, held: entry.disabled ? { state: 'off' } : null }
    } catch (error) {
      return { ...named, ...failed(error) }
    }
  }
  try {
    return writtenEntries(decodeFile(read()).text).map(listed)
  } catch (error) {
    return [{ ...place, name: 'mcp.json', prefix: '', unread: true, ...failed(error) }]
  }
}

function readBytes(path: string): Buffer | null {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (stats === undefined) return null
  if (!stats.isFile() || stats.size > MAX_MCP_FILE_BYTES)
    throw new FlotillaError('input', 'It must be a file of at most 1 MB.')
  return readFileSync(path)
}

export function readText(path: string): string {
  return decodeFile(readBytes(path)).text
}

const changes = new WorkQueue()

/** Keeps the file's encoding and line ends. Changes come one at a time, so that none is lost. */
export function changeFile(path: string, change: (text: string) => string): Promise<void> {
  return changes.run(() => {
    const config = decodeFile(readBytes(path))
    const bytes = encodeConfig({ ...config, text: change(config.text) })
    if (bytes.length > MAX_MCP_FILE_BYTES) throw new FlotillaError('input', `${path} would grow past 1 MB.`)
    return writeAtomic(path, bytes)
  })
}
