/** Gathers what the policy needs to know about a call: from the rules, the command line and the disk. */

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Grant, Scope } from '../../shared/approvals.ts'
import type { Rule } from '../../shared/rules.ts'
import type { Mode } from '../../shared/settings.ts'
import { findGitBash } from '../workspace/commands/windows-tree.ts'
import { isWithin } from '../workspace/paths.ts'
import { readCommandLine } from './command/line.ts'
import { namedPaths } from './command/named-paths.ts'
import { judgeCommand } from './command-policy.ts'
import type { Folders, Place } from './place.ts'
import { type Access, judgeFile, judgeTool, outright, type Standing, type Verdict } from './policy.ts'
import { type Match, Rulebook } from './rulebook.ts'

/** A session's rules and approvals. Both are read at every call, so a change holds at once. */
export interface Permissions {
  /** `error` says why the rules cannot be relied on. */
  rules(): { rules: Rule[]; error: string | null }
  /** The user's own folder, for a session that works in a worktree of it. */
  origin?(): string | undefined
  /** What may be read outside the project as if it were in it, with links resolved. */
  lent?(): Promise<string[]>
  grants(): Grant[]
  grant(grant: Grant, scope: Scope): void
}

export interface GuardOptions extends Folders {
  mode(): Mode
  permissions: Permissions
}

/** The guardrails as they stand at one moment, for one tool. */
export interface Guard {
  /** Null is for a call that touches no file and runs no command. */
  judge(access: Access | null): Promise<Verdict>
  /** The denial that needs no look at a file, so that not even an error tells of a forbidden one. */
  forbids(kind: Access['kind'], place?: Place): Extract<Verdict, { verdict: 'deny' }> | null
  /** Whether an error message may quote the place with no approval of its own. */
  mayQuote(place: Place): boolean
  /** Whether a rule keeps a file out of a search or a listing that began at `root`. */
  hides(path: string, root: Place): boolean
}

export async function openGuard(options: GuardOptions, tool: string): Promise<Guard> {
  const { project, permissions } = options
  const { rules, error } = permissions.rules()
  const book = await Rulebook.open(rules, project, permissions.origin?.())
  const mode = options.mode()
  const grants = permissions.grants()
  const standing = (matches: Match[]): Standing => ({ mode, grants, matches })
  const broken: Verdict | null =
    error === null
      ? null
      : { verdict: 'deny', why: `No tool runs while the user's rules cannot be read. ${error}` }

  return {
    async judge(access) {
      if (broken) return broken
      if (access === null) return judgeTool(standing(book.forTool(tool)), tool)
      if (access.kind === 'read' && access.place.outside) {
        const { place } = access
        const outside = !(await permissions.lent?.())?.some((path) => isWithin(path, place.path))
        return judgeFile(standing(book.forTool(tool, place)), { ...access, place: { ...place, outside } })
      }
      if (access.kind !== 'command') return judgeFile(standing(book.forTool(tool, access.place)), access)
      const line = await readCommandLine(access.command, project)
      const paths = await namedPaths(line, options)
      const facts = {
        line,
        paths,
        sandbox: access.sandbox,
        repository: existsSync(join(project, '.git')),
        trusted:
          process.platform !== 'win32' ||
          Boolean(findGitBash(process.env)) ||
          /^[\w ./=-]+$/.test(line.source),
      }
      return judgeCommand(standing(book.againstLine(line, paths)), facts, book)
    },
    forbids(kind, place) {
      const verdict = broken ?? outright(standing(book.forTool(tool, place)), kind)
      return verdict?.verdict === 'deny' ? verdict : null
    },
    mayQuote: (place) =>
      judgeFile(standing(book.forTool('read', place)), { kind: 'read', place }).verdict === 'allow',
    hides(path, root) {
      // What the user approved for the folder covers what is in it.
      const approved = book.forTool(tool, root).map(({ rule }) => rule)
      return book
        .forTool(tool, { path, written: path })
        .some(
          ({ rule }) =>
            rule.verdict === 'deny' ||
            (rule.verdict === 'ask' && mode !== 'unrestricted' && !approved.includes(rule)),
        )
    },
  }
}
