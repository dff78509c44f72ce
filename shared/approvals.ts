/** Approvals that outlast their call. */
import { z } from 'zod'

export const scopeSchema = z.enum(['session', 'project'])
export type Scope = z.infer<typeof scopeSchema>

/** The ask rules that it relaxes. */
const rules = z.array(z.string()).optional()
const unsandboxed = z.boolean()

/** What an approval covers. */
const grantSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('edits'), rules }),
  z.object({ kind: z.enum(['read', 'write']), path: z.string(), rules }),
  z.object({ kind: z.literal('command'), command: z.string(), unsandboxed, rules }),
  z.object({ kind: z.literal('prefixes'), prefixes: z.array(z.string()), unsandboxed, rules }),
  z.object({ kind: z.literal('tool'), tool: z.string(), rules }),
])
export type Grant = z.infer<typeof grantSchema>

export const approvalSchema = z.object({ id: z.string(), grant: grantSchema, at: z.number() })
export type Approval = z.infer<typeof approvalSchema>

export type ApprovalEvent =
  { type: 'approval-granted'; id: string; grant: Grant } | { type: 'approval-revoked'; id: string }

export interface ListedApproval extends Approval {
  scope: Scope
  /** The session's title, or the project's folder. */
  holder: string
}

/** Completes "Allows …". The card, the terminal and Settings all use these words. `here` is for beside the command itself. */
export function describeGrant(grant: Grant, here = false): string {
  const past = grant.rules
    ? `, past the ${grant.rules.length > 1 ? 'rules' : 'rule'} ${quotedList(grant.rules)}`
    : ''
  const where = 'unsandboxed' in grant ? (grant.unsandboxed ? ', with no sandbox' : ', in the sandbox') : ''
  return subjectOf(grant, here) + where + past
}

function subjectOf(grant: Grant, here: boolean): string {
  switch (grant.kind) {
    case 'edits':
      return 'changing files in the project, except secrets and protected folders'
    case 'read':
      return `reading and searching ${grant.path}`
    case 'write':
      return `changing ${grant.path}`
    case 'command':
      return here ? 'exactly this command' : `exactly “${grant.command}”`
    case 'prefixes':
      return `${quotedList(grant.prefixes)} with any arguments inside the project`
    case 'tool':
      return `every call to ${grant.tool}`
  }
}

function quotedList(texts: string[]): string {
  return new Intl.ListFormat('en').format(texts.map((text) => `“${text}”`))
}
