/** What becomes of a call: pure functions of the mode, the rules that match, and the approvals in force. */

import { isDeepStrictEqual } from 'node:util'
import type { Grant } from '../../shared/approvals.ts'
import { isMcpTool } from '../../shared/mcp.ts'
import type { Rule } from '../../shared/rules.ts'
import type { Confinement } from '../../shared/sandbox.ts'
import type { Mode } from '../../shared/settings.ts'
import type { Place } from './place.ts'
import type { Match } from './rulebook.ts'

export type { Confinement }

export type Access =
  | { kind: 'read'; place: Place }
  | { kind: 'write'; place: Place; creates: boolean }
  | { kind: 'command'; command: string; sandbox: Confinement }

export type Verdict =
  /** `why` is for a user who tries the rules out. */
  | { verdict: 'allow'; why?: string }
  /** `grant` is what a wider approval would cover. A call that has none asks every time. */
  | { verdict: 'ask'; why: string; grant?: Grant }
  | { verdict: 'deny'; why: string; rule?: string }

export interface Standing {
  mode: Mode
  matches: Match[]
  grants: Grant[]
}

const ALLOW: Verdict = { verdict: 'allow' }

export const PROTECTED = {
  '.git': "The path is inside .git, which holds the repository's history and hooks.",
  '.flotilla': "The path is inside .flotilla, which holds the project's settings for Flotilla.",
  data: "The path is inside Flotilla's own data folder.",
}

/** Why the mode rules out every access of this kind, if it does. */
export function denial(mode: Mode, kind: Access['kind']): string | null {
  if (mode !== 'plan' || kind === 'read') return null
  return `The session is in plan mode, which ${kind === 'write' ? 'changes no files' : 'runs no commands'}.`
}

/** The verdict that comes before any ask: a deny rule, then plan mode, then `unrestricted`. */
export function outright({ mode, matches }: Standing, kind: Access['kind']): Verdict | null {
  const match = matches.find(({ rule }) => rule.verdict === 'deny')
  if (match) {
    const { rule, doubt } = match
    const why = doubt
      ? `The rule "${rule.id}" may forbid this command, which cannot be checked because ${doubt}. A command that is written out in full can be.`
      : `The rule "${rule.id}" forbids this call.`
    return { verdict: 'deny', why: why + reasonOf(rule), rule: rule.id }
  }
  const why = denial(mode, kind)
  if (why) return { verdict: 'deny', why }
  return mode === 'unrestricted' ? { verdict: 'allow', why: 'Unrestricted mode never asks.' } : null
}

/** The ask of the rules that match, if any does. Only an approval that was given for those rules relaxes it. */
export function ruleAsk(standing: Standing, grant: Grant & { rules?: string[] }): Verdict | null {
  const asking = standing.matches.filter(({ rule }) => rule.verdict === 'ask')
  const [first] = asking
  if (first === undefined) return null
  const why = first.doubt
    ? `The rule "${first.rule.id}" may apply, and that cannot be checked because ${first.doubt}.`
    : `The rule "${first.rule.id}" asks first.`
  return askUnlessGranted(standing, why + reasonOf(first.rule), {
    ...grant,
    rules: asking.map(({ rule }) => rule.id),
  })
}

export function askUnlessGranted({ grants }: Standing, why: string, grant: Grant): Verdict {
  const granted = grants.some((given) => isDeepStrictEqual(given, grant))
  return granted ? { verdict: 'allow', why: 'An approval covers it.' } : { verdict: 'ask', why, grant }
}

export function judgeFile(standing: Standing, access: Exclude<Access, { kind: 'command' }>): Verdict {
  const settled = outright(standing, access.kind)
  if (settled) return settled
  const { name, outside, secret, protectedBy } = access.place
  const writes = access.kind === 'write'
  if (writes && protectedBy) return { verdict: 'ask', why: PROTECTED[protectedBy] }

  const grant: Grant = { kind: access.kind, path: name }
  const asked = ruleAsk(standing, grant)
  if (asked) return asked
  // Changing a file reads it, and its lines enter the diff.
  if (secret && !(writes && access.creates))
    return askUnlessGranted(standing, 'The file may hold secrets.', grant)
  const allowing = standing.matches.filter(({ rule }) => rule.verdict === 'allow')
  // Only a rule that names the place reaches beyond the project.
  if (outside && !allowing.some(({ rule }) => rule.path !== undefined))
    return askUnlessGranted(standing, 'The path is outside the project.', grant)
  if (!writes || standing.mode !== 'ask' || allowing.length > 0) return ALLOW
  return askUnlessGranted(standing, 'Ask mode asks before every change to a file.', { kind: 'edits' })
}

/** For a tool that touches no file and runs no command. */
export function judgeTool(standing: Standing, tool: string): Verdict {
  if (isMcpTool(tool)) return judgeMcpTool(standing, tool)
  return outright(standing, 'read') ?? ruleAsk(standing, { kind: 'tool', tool }) ?? ALLOW
}

/** Nothing tells what a server's tool does but the server's own word, so each counts as a command with no sandbox. */
function judgeMcpTool(standing: Standing, tool: string): Verdict {
  const settled = outright(standing, 'read')
  if (settled) return settled
  if (standing.mode === 'plan')
    return { verdict: 'deny', why: 'The session is in plan mode, which calls no MCP tools.' }
  const grant: Grant = { kind: 'tool', tool }
  const asked = ruleAsk(standing, grant)
  if (asked) return asked
  if (standing.matches.some(({ rule }) => rule.verdict === 'allow')) return ALLOW
  return askUnlessGranted(standing, 'An MCP server works outside the sandbox.', grant)
}

function reasonOf({ reason }: Rule): string {
  return reason ? ` Reason: ${reason}` : ''
}
