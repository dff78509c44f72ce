import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Session } from '../../../main/fleet/session.ts'
import type { Hook, HookEvent } from '../../../shared/hooks.ts'
import type { Mode } from '../../../shared/settings.ts'
import { eventsOf, messagesOf, settled } from '../../support/follow.ts'
import type { ScriptedReply } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

export const says = (action: string, message = 'Because.'): string =>
  `echo '${JSON.stringify({ action, message })}'`

export const on = (event: HookEvent, command: string, more: Partial<Hook> = {}): Hook => ({
  id: event,
  event,
  command,
  ...more,
})

export const deedsOf = (session: Session): string[] =>
  eventsOf(session, 'hook-acted').map(({ hook, action }) => `${hook} ${action}`)

export const resultsOf = (session: Session): string[] =>
  messagesOf(session, 'tool').map(({ status, text }) => `${status}: ${text}`)

export function put(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}

export function hookedFleet(
  hooks: Hook[],
  replies: ScriptedReply[] = [],
  files: Record<string, string> = {},
) {
  const bench = scriptedFleet(replies, files)
  bench.settings.hooks = hooks
  return Object.assign(bench, {
    get: (name: string) =>
      existsSync(join(bench.project, name)) ? readFileSync(join(bench.project, name), 'utf8') : null,
    async run(mode: Mode = 'unrestricted', ...more: ScriptedReply[]) {
      replies.push(...more)
      const session = bench.start('Go', mode)
      return { session, outcome: await settled(bench.fleet, session) }
    },
  })
}
