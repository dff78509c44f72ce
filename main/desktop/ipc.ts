import { ipcMain, type WebContents } from 'electron'
import log from 'electron-log/main'
import { COMMAND_CHANNEL } from '../../shared/channels.ts'
import {
  type Command,
  type CommandOf,
  type CommandType,
  commandSchema,
  type Reply,
  type ResultOf,
} from '../../shared/commands.ts'
import { FlotillaError, toErrorData } from '../../shared/errors.ts'
import { parseInput } from '../../shared/input-limits.ts'
import { isPage } from './page.ts'
import type { Viewer } from './viewer.ts'

type Outcome<Type extends CommandType> =
  ResultOf<Type> extends undefined ? unknown : ResultOf<Type> | Promise<ResultOf<Type>>
export type Handlers = { [Type in CommandType]: (command: CommandOf<Type>, viewer: Viewer) => Outcome<Type> }

/** Answers the commands of the app's own pages. Each is validated, and an error goes back as data. */
export function serveCommands(
  handlers: Handlers,
  viewerOf: (sender: WebContents) => Viewer | null,
  explain: (error: unknown) => unknown,
): void {
  ipcMain.handle(
    COMMAND_CHANNEL,
    async ({ sender, senderFrame }, message: unknown): Promise<Reply<unknown>> => {
      try {
        const viewer = viewerOf(sender)
        if (viewer === null || !isPage(senderFrame))
          throw new FlotillaError('input', 'Only a Flotilla window may send commands.')
        const command = parseInput(commandSchema, message)
        const handler = handlers[command.type] as (command: Command, viewer: Viewer) => unknown
        return { ok: true, value: await handler(command, viewer) }
      } catch (thrown) {
        const error = explain(thrown)
        if (!(error instanceof FlotillaError)) log.error(error)
        return { ok: false, error: toErrorData(error) }
      }
    },
  )
}
