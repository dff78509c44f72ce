import { join } from 'node:path'
import { app, clipboard, dialog, shell } from 'electron'
import type { CommandType } from '../../shared/commands.ts'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { openableLink } from '../../shared/links.ts'
import type { Core } from '../core.ts'
import { exportJson, exportMarkdown } from '../fleet/export.ts'
import { checkProject } from '../fleet/project.ts'
import { writeAtomic } from '../workspace/atomic-write.ts'
import { openPath, pick } from './files.ts'
import type { Handlers } from './ipc.ts'

type SystemCommand = Extract<CommandType, `${'dialog' | 'shell' | 'clipboard'}.${string}`>

const EXPORTS = {
  markdown: { name: 'Markdown', extension: 'md' },
  json: { name: 'JSON', extension: 'json' },
}

export function systemCommands({ fleet, settings }: Core): Pick<Handlers, SystemCommand> {
  return {
    'dialog.pick-folder': (_command, viewer) =>
      pick(viewer, { title: 'Choose a project folder', properties: ['openDirectory', 'createDirectory'] }),
    'dialog.pick-model': (_command, viewer) =>
      pick(viewer, {
        title: 'Choose a GGUF model',
        properties: ['openFile'],
        filters: [
          { name: 'GGUF models', extensions: ['gguf'] },
          { name: 'All files', extensions: ['*'] },
        ],
      }),
    async 'dialog.export'({ session, format }, { window }) {
      const { name, extension } = EXPORTS[format]
      const { canceled, filePath } = await dialog.showSaveDialog(window, {
        title: `Export as ${name}`,
        defaultPath: join(
          app.getPath('downloads'),
          `${fileNameOf(fleet.get(session).log.state.title)}.${extension}`,
        ),
        filters: [{ name, extensions: [extension] }],
        properties: ['createDirectory', 'showOverwriteConfirmation'],
      })
      if (canceled) return null
      const events = fleet.get(session).log.events()
      const text =
        format === 'json'
          ? `${JSON.stringify(exportJson(session, events), null, 2)}\n`
          : exportMarkdown(events)
      await writeAtomic(filePath, text).catch((cause: unknown) => {
        throw new FlotillaError('input', `The export was not saved: ${messageOf(cause)}`, { cause })
      })
      return filePath
    },
    async 'shell.open-link'({ url }) {
      const link = openableLink(url)
      if (link === null)
        throw new FlotillaError('input', 'Only plain http, https and mailto links are opened.')
      await shell.openExternal(link.href)
    },
    async 'shell.open-project'({ session }) {
      const { row, folder } = fleet.get(session)
      const project = row.worktree?.phase === 'removed' ? row.project : folder
      if (project === null) throw new FlotillaError('input', 'A chat has no project folder.')
      checkProject(project)
      await openPath(project)
    },
    async 'shell.open-config'() {
      await settings.ensureExists()
      await openPath(settings.path)
    },
    'clipboard.write': ({ text }) => clipboard.writeText(text),
  }
}

/** Only what every system allows in a file's name. */
function fileNameOf(title: string): string {
  const words = title.match(/[\p{L}\p{M}\p{N}_-]+/gu) ?? ['Session']
  return [...words.join(' ')].slice(0, 60).join('').trim()
}
