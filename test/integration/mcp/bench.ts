import type { Session } from '../../../main/fleet/session.ts'
import type { Mode } from '../../../shared/settings.ts'
import { messagesOf, settled } from '../../support/follow.ts'
import { scriptedServer, writeServers } from '../../support/mcp.ts'
import type { ScriptedReply } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

export const SOON = { timeout: 20_000 }

/** A fleet whose user has the scripted server, as `test`. */
export function mcpBench(tools = 4, extra: object = {}) {
  const replies: ScriptedReply[] = []
  const bench = scriptedFleet(replies)
  bench.engine.window = 131_072
  const server = scriptedServer(bench.root, tools)
  writeServers(bench.dataDir, { test: { ...server.entry, ...extra } })
  return Object.assign(bench, {
    server,
    /** Starts a task that makes these calls, in a session or in a new one of this mode. */
    begin(where: Session | Mode, ...calls: ScriptedReply[]): Session {
      replies.splice(0, replies.length, ...calls, { text: 'Done.' })
      if (typeof where === 'string') return bench.start('Go', where)
      where.tasks.send('Go on')
      return where
    },
    /** The results of all the session's calls, once its task has ended. */
    async results(session: Session) {
      await settled(bench.fleet, session)
      return messagesOf(session, 'tool')
    },
    offered: (): string[] =>
      bench.engine.requests.at(-1)?.frame.tools.flatMap(({ name }) => (name.startsWith('mcp') ? name : [])) ??
      [],
  })
}
