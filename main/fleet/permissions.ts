/** What a session may do. It is worked out at every call, so a child never has more than its parent has now. */

import { ATTACHMENT_TOOLS } from '../../shared/attachments.ts'
import { kindAllows, TOOL_NAMES } from '../../shared/kinds.ts'
import { isMcpTool } from '../../shared/mcp.ts'
import type { ToolSwitch } from '../../shared/pushes.ts'
import { takesReminders } from '../../shared/reminders.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { MODES, type Mode } from '../../shared/settings.ts'

/** A session's state, then its parent's, up to the root's. */
export type Lineage = readonly SessionState[]

/** How many generations of children a root may have. */
const MAX_DEPTH = 3

export function modeOf(lineage: Lineage): Mode {
  return MODES.find((mode) => lineage.some((state) => state.mode === mode)) ?? 'plan'
}

export function allowsTool(lineage: Lineage, tool: string): boolean {
  return couldAllow(lineage, tool) && !lineage[0]?.toolsOff.includes(tool)
}

/** The tools that are the user's to turn on or off in this session. */
export function toolSwitches(lineage: Lineage, offered: string[]): ToolSwitch[] {
  const off = lineage[0]?.toolsOff.filter(isMcpTool) ?? []
  return [...new Set([...TOOL_NAMES, ...offered, ...off])]
    .filter((name) => couldAllow(lineage, name))
    .map((name) => ({
      name,
      on: allowsTool(lineage, name),
    }))
}

function couldAllow(lineage: Lineage, tool: string): boolean {
  const [own, ...ancestors] = lineage
  if (own === undefined) return false
  if (own.project === null) return own.attached && ATTACHMENT_TOOLS.includes(tool)
  if (tool === 'delegate' && (own.scratch || ancestors.length >= MAX_DEPTH)) return false
  if (tool === 'remind' && !takesReminders(own)) return false
  return kindAllows(own.overlay, tool) && (ancestors.length === 0 || allowsTool(ancestors, tool))
}
