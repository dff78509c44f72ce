import type { LucideIcon } from 'lucide-react'
import type { MenuAction } from '../../shared/pushes.ts'
import type { Mode } from '../../shared/settings.ts'

/** A native menu's action is the id of the command that it runs. */
export type CommandId =
  | MenuAction
  | `worktree-${'apply' | 'commit' | 'merge' | 'discard' | 'list'}`
  | `help-${'diagnostics' | 'logs' | 'data' | 'about'}`
  | 'move-project'
  | 'attach'
  | 'retry'
  | 'note'
  | 'reminders'
  | 'undo'
  | 'rewind'
  | 'undo-rewind'
  | 'show-changes'
  | 'mark-seen'
  | 'mode'
  | `mode-${Mode}`
  | 'model'
  | 'pause'
  | 'unload-model'
  | 'rules'
  | 'approvals'
  | 'instructions'
  | 'skills'
  | 'memory'
  | 'show-calls'

export interface WindowCommand {
  id: CommandId
  label: string
  icon: LucideIcon
  /** What follows the `/` in the composer. */
  slash?: string
  /** What may follow the slash command, in words. Unset when it takes nothing. */
  argument?: string
  /** As this platform writes it. The native menu owns the key itself. */
  shortcut?: string
  run(argument?: string): void
}

/** A command as it is declared: `keys` is an accelerator, and `when` says whether it applies now. */
export interface CommandSpec extends Omit<WindowCommand, 'shortcut'> {
  keys?: string
  when?: boolean
}
