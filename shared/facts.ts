/** What the inspector reads from a session's log beyond its state. */

import type { LoggedEvent } from './events.ts'
import type { CheckRun } from './limits.ts'
import type { McpOffer } from './mcp.ts'
import type { Tokens } from './usage.ts'

export interface Facts {
  /** Each descendant's own sum so far. */
  childTokens: Readonly<Record<string, Tokens>>
  /** The tools of the conversation's frame. Null until it has one. */
  offered: readonly string[] | null
  mcp: McpOffer | null
  /** Rises whenever its changes to files may have changed. */
  fileCounts: number
  /** Rises whenever a model call may have started or ended. */
  callChanges: number
  /** Whether any of its tasks has run on an endpoint. */
  usedEndpoint: boolean
  /** The conversation's last done check. `run` is null while it runs. */
  lastCheck: { command: string; run: CheckRun | null } | null
}

export const NO_FACTS: Facts = {
  childTokens: {},
  offered: null,
  mcp: null,
  lastCheck: null,
  fileCounts: 0,
  callChanges: 0,
  usedEndpoint: false,
}

export function applyToFacts(facts: Facts, event: LoggedEvent): Facts {
  switch (event.type) {
    case 'child-usage':
      return { ...facts, childTokens: { ...facts.childTokens, [event.child]: event.total } }
    case 'frame-started': {
      const { tools, mcp = null } = event.frame
      return { ...facts, offered: [...tools.map(({ name }) => name), ...(mcp?.tools ?? [])], mcp }
    }
    case 'check-started':
      return { ...facts, lastCheck: { command: event.command, run: null } }
    case 'check-ended':
      return { ...facts, lastCheck: facts.lastCheck && { ...facts.lastCheck, run: event } }
    case 'engine-ready':
      return event.endpoint ? { ...facts, usedEndpoint: true } : facts
    case 'turn-started':
    case 'turn-ended':
      return { ...facts, callChanges: facts.callChanges + 1 }
    case 'task-ended': {
      // Only the app's death leaves a check open.
      const lastCheck = facts.lastCheck?.run === null ? null : facts.lastCheck
      return { ...facts, lastCheck, callChanges: facts.callChanges + 1 }
    }
    case 'files-counted':
      return { ...facts, fileCounts: facts.fileCounts + 1 }
    case 'fresh-start':
      return { ...facts, offered: null, mcp: null, lastCheck: null }
    default:
      return facts
  }
}
