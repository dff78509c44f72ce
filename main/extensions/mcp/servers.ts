/** The MCP servers of a data folder and its projects. Sessions share them. */

import { isDeepStrictEqual } from 'node:util'
import type { McpServerView } from '../../../shared/mcp.ts'
import type { ToolSpec } from '../../../shared/messages.ts'
import type { Site } from '../../../shared/trust.ts'
import { namesProject } from './entry.ts'
import { type Listed, listServers } from './files.ts'
import { namedCost, specTokens } from './offer.ts'
import { Server } from './server.ts'

/** `server` is there for an entry that may run. */
export type Known = Listed & { server: Server | null }

export class McpServers {
  /** What the last new session was offered, and so the best guess at the next one's opening. */
  lastOffered: ToolSpec[] = []
  readonly #dataDir: string
  readonly #servers = new Map<string, { server: Server; site: Site | null }>()
  readonly #stopping = new Set<Promise<void>>()
  readonly #listeners = new Set<() => void>()

  constructor(dataDir: string) {
    this.#dataDir = dataDir
  }

  /** As the files and the project's trust have them now. It starts none, and stops those that may no longer run. */
  list(site: Site | null): Known[] {
    const ids = new Set<string>()
    const known = listServers(this.#dataDir, site).map((listed): Known => {
      const { entry, held, source, name, scope } = listed
      if (entry === null) return { ...listed, server: null }
      const own = scope === 'project' || namesProject(entry) ? site : null
      const id = JSON.stringify([source, name, own?.folder])
      if (!entry.disabled && held?.state !== 'untrusted') ids.add(id)
      if (!isDeepStrictEqual(this.#servers.get(id)?.server.entry, entry)) this.#drop(id)
      if (held) return { ...listed, server: null }
      const projects = site ? [site.project, site.folder] : []
      const places = { home: listed.home, folder: own?.folder ?? null, projects }
      const server = this.#servers.get(id)?.server ?? new Server(listed, entry, places, () => this.changed())
      this.#servers.set(id, { server, site: own })
      return { ...listed, server }
    })
    for (const [id, { site: own }] of this.#servers) {
      if (!ids.has(id) && (own === null || own.folder === site?.folder)) this.#drop(id)
    }
    return known
  }

  /** Stops what a change of the files or of a project's trust has ruled out. */
  review(): void {
    const running = [...this.#servers.values()].filter(({ server }) => server.state !== 'stopped')
    for (const site of new Map(running.map(({ site }) => [site?.folder, site])).values()) this.list(site)
  }

  views(site: Site | null): McpServerView[] {
    return this.list(site).map(viewOf)
  }

  subscribe(listener: () => void): void {
    this.#listeners.add(listener)
  }

  changed(): void {
    for (const listener of this.#listeners) listener()
  }

  async close(): Promise<void> {
    this.#listeners.clear()
    for (const id of this.#servers.keys()) this.#drop(id)
    await Promise.all(this.#stopping)
  }

  #drop(id: string): void {
    const server = this.#servers.get(id)?.server
    if (server === undefined) return
    this.#servers.delete(id)
    this.lastOffered = []
    const stopped = server.stop().finally(() => this.#stopping.delete(stopped))
    this.#stopping.add(stopped)
  }
}

function viewOf({ name, source, scope, entry, unread, held, server }: Known): McpServerView {
  const specs = server?.tools?.map(({ spec }) => spec)
  const starting = server?.state === 'starting'
  const failure = starting ? null : server?.failure
  // An address can hold a key.
  const address = entry?.target.replace(/\/\/[^/]*@|\?.*/g, (part) => (part.startsWith('?') ? '' : '//'))
  return {
    id: `${source}:${name}`,
    name,
    description: entry?.transport === 'stdio' ? [entry.target, ...entry.args].join(' ') : address,
    scope,
    source,
    state: held?.state ?? (starting ? 'starting' : failure ? 'failed' : 'loaded'),
    note: held?.note ?? failure ?? undefined,
    tokens: specs ? specTokens(specs) : null,
    namedTokens: specs ? namedCost(specs) : 0,
    enabled: unread ? null : !entry?.disabled,
    startable: server !== null,
    running: server?.state === 'running',
    tools:
      specs?.map((spec) => ({
        name: spec.name,
        description: spec.description,
        tokens: specTokens([spec]),
      })) ?? null,
    stderr: server?.stderr ?? '',
  }
}
