import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { shell } from 'electron'
import type { CommandType } from '../../shared/commands.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { Core } from '../core.ts'
import { applyUndo, previewUndo } from '../fleet/undo.ts'
import { openInEditor } from '../workspace/editor.ts'
import type { Handlers } from './ipc.ts'

type ReviewCommand = Extract<CommandType, `${'review' | 'undo'}.${string}`>

export function reviewCommands({ fleet, store, settings }: Core): Pick<Handlers, ReviewCommand> {
  return {
    async 'review.changes'({ session }) {
      const { changes } = fleet.get(session)
      for (const { recorder } of changes.authors) await recorder.catchUp()
      return changes.list()
    },
    'review.diff': ({ session, path }) => fleet.get(session).changes.patch(path),
    async 'review.open'({ session: id, path, line = 1 }) {
      const session = fleet.get(id)
      const changed = (await session.changes.list()).files.find((each) => each.path === path)
      if (!changed) throw new FlotillaError('input', `This session has no changes to ${path}.`)
      const file = resolve(session.folder ?? '', path)
      const stats = await stat(file).catch(() => null)
      if (!stats) throw new FlotillaError('input', `${path} no longer exists.`)
      if (changed.text && stats.isFile())
        await openInEditor(settings.read().settings.editor, file, line, session.log.state.project ?? '')
      else shell.showItemInFolder(file)
    },
    'review.comments': ({ session }) => store.files.comments(fleet.get(session).id),
    'review.save-comments': ({ session, comments }) =>
      store.files.saveComments(fleet.get(session).id, comments),
    'undo.preview': ({ session, target }) => previewUndo(fleet.get(session), target),
    'undo.apply': ({ session, target, choice }) => applyUndo(fleet.get(session), target, choice),
  }
}
