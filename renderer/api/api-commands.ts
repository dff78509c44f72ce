import type { SessionRow } from '../../shared/rail.ts'
import type { CommandId, CommandSpec } from '../ui/command.ts'

/** What leaves a session's conversation as its client sent it. */
const READING: CommandId[] = [
  'stop',
  'rename',
  'pin',
  'open-window',
  'export-markdown',
  'export-json',
  'archive',
  'delete',
  'usage',
]

/** Those of a session's commands that suit it. */
export function suiting(row: SessionRow | undefined, commands: CommandSpec[]): CommandSpec[] {
  return row?.api ? commands.filter(({ id }) => READING.includes(id)) : commands
}
