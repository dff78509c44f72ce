import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { CommandType } from '../../shared/commands.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { Site } from '../../shared/trust.ts'
import type { Core } from '../core.ts'
import {
  pastedEntries,
  type Written,
  withEnabled,
  withEntry,
  withoutEntry,
  writtenEntries,
} from '../extensions/mcp/document.ts'
import { readEntry } from '../extensions/mcp/entry.ts'
import { changeFile, PROJECT_FILES, readText, userFile } from '../extensions/mcp/files.ts'
import { checkProject } from '../fleet/project.ts'
import { openPath } from './files.ts'
import type { Handlers } from './ipc.ts'
import type { Windows } from './windows.ts'

type McpCommand = Extract<CommandType, `mcp.${string}`>
type Place = { project: string | null; source: string }

const EMPTY_FILE = '{\n  "mcpServers": {}\n}\n'

const siteOf = (project: string | null): Site | null =>
  project === null ? null : { project, folder: project }

export function mcpCommands({ fleet }: Core, windows: Windows, dataDir: string): Pick<Handlers, McpCommand> {
  const { mcp } = fleet
  const own = userFile(dataDir)
  mcp.subscribe(() => windows.broadcast({ type: 'mcp-changed' }))

  function checked({ project, source }: Place): string {
    const ofProject = project === null ? [] : PROJECT_FILES.map((path) => join(project, path))
    // Saving the file would make a lost project's folder again.
    if (project !== null && source !== own) checkProject(project)
    if ([own, ...ofProject].includes(source)) return source
    throw new FlotillaError('input', `${source} is not a file of MCP servers.`)
  }

  /** Saves, then starts the named servers, so that the page shows at once whether they work. */
  async function save(place: Place, change: (text: string) => string, start: string[] = []): Promise<void> {
    await changeFile(checked(place), change)
    mcp.review()
    for (const { source, name, server } of mcp.list(siteOf(place.project)))
      if (source === place.source && start.includes(name)) void server?.start()
    fleet.redraw()
    mcp.changed()
  }

  function saveText(place: Place, pasted: string, replaced?: string): Promise<void> {
    const entries = pastedEntries(pasted)
    for (const entry of entries) readEntry(entry)
    const put = (text: string, entry: Written, index: number): string =>
      withEntry(text, entry, index === 0 ? replaced : undefined)
    const change = (text: string): string => {
      try {
        writtenEntries(text)
      } catch (cause) {
        throw new FlotillaError('input', `${place.source} cannot be read. Mend it first.`, { cause })
      }
      return entries.reduce(put, text)
    }
    const names = entries.map(({ name }) => name)
    return save(place, change, names)
  }

  return {
    'mcp.list': ({ project }) => mcp.views(siteOf(project)),
    'mcp.add': ({ project, source, text }) => saveText({ project, source: source ?? own }, text),
    'mcp.edit': (command) => saveText(command, command.text, command.name),
    'mcp.remove': (command) => save(command, (text) => withoutEntry(text, command.name)),
    'mcp.enable': ({ name, on, ...place }) => save(place, (text) => withEnabled(text, name, on), [name]),
    'mcp.read'({ name, ...place }) {
      const entry = writtenEntries(readText(checked(place))).find((each) => each.name === name)
      if (entry === undefined)
        throw new FlotillaError('input', `The server "${name}" is no longer in the file.`)
      return `${JSON.stringify(name)}: ${entry.text}`
    },
    async 'mcp.restart'({ project, source, name }) {
      const find = () =>
        mcp.list(siteOf(project)).find((each) => each.source === source && each.name === name)
      await find()?.server?.stop()
      const server = find()?.server
      if (!server)
        throw new FlotillaError('input', `The server "${name}" is off, or its project is not trusted.`)
      void server.start()
    },
    async 'mcp.open'({ project, source }) {
      const path = checked({ project, source: source ?? own })
      if (!existsSync(path)) await changeFile(path, () => EMPTY_FILE)
      await openPath(path)
    },
  }
}
