/** The one list of what the window can do. The palette, the menus and the `/` commands all read it. */

import { suiting } from '../api/api-commands.ts'
import { attachCommand } from '../attachments/attach-command.ts'
import { BRIEFING_COMMANDS } from '../extensions/briefing-commands.ts'
import { limitCommands } from '../limits/limit-commands.ts'
import { moveProjectCommand } from '../missing/locate.ts'
import { projectCommand } from '../project/project-command.ts'
import { useStore } from '../store/store.ts'
import type { CommandId, WindowCommand } from '../ui/command.ts'
import { formatAccelerator } from '../ui/keys.ts'
import { worktreeCommands } from '../worktree/worktree-commands.ts'
import { appCommands } from './app-commands.ts'
import { HELP_COMMANDS } from './help-commands.ts'
import { sessionCommands } from './session-commands.ts'

export type { CommandId, WindowCommand }

/** What applies at this moment: the session's own commands first, if there is one, then the app's. */
export function availableCommands(session: string | null): WindowCommand[] {
  const { app } = useStore.getState()
  if (!app) return []
  const row = app.rows.find(({ id }) => id === session)
  return [
    ...suiting(row, row ? sessionCommands(row, app) : []),
    ...suiting(row, [...limitCommands(row, app), attachCommand(session)]),
    projectCommand(row),
    ...appCommands(app),
    ...worktreeCommands(row),
    ...BRIEFING_COMMANDS,
    moveProjectCommand(row),
    ...HELP_COMMANDS,
  ]
    .filter(({ when }) => when !== false)
    .map(({ keys, when: _when, ...command }) => ({
      ...command,
      shortcut: keys && formatAccelerator(app.platform, keys),
    }))
}

/** Does nothing where the command does not apply. */
export function runCommand(id: CommandId, session: string | null): void {
  availableCommands(session)
    .find((command) => command.id === id)
    ?.run()
}
