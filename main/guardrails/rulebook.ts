/** Says which rules a call matches. What follows from that is the policy's affair. */

import { homedir } from 'node:os'
import { BUILT_IN_RULES } from '../../shared/built-in-rules.ts'
import { listsTool } from '../../shared/mcp.ts'
import type { Rule } from '../../shared/rules.ts'
import { type CommandLine, type Invocation, readingsOf, writtenText } from './command/line.ts'
import type { NamedPath } from './command/named-paths.ts'
import { HOLE, isKnown } from './command/words.ts'
import { partialRegex } from './partial-match.ts'
import { type PathPattern, pathPattern, twinPattern } from './path-pattern.ts'
import type { Place } from './place.ts'

export interface Match {
  rule: Rule
  /** Set when the rule only might match. Completes "because …". */
  doubt?: string
}

interface Entry {
  rule: Rule
  builtIn: boolean
  path: PathPattern | null
}

/** A rule for `read` on a path holds for these too. */
const READERS = ['search', 'query', 'look']

export class Rulebook {
  readonly #entries: Entry[]

  private constructor(entries: Entry[]) {
    this.#entries = entries
  }

  /** The user's rules and the built-in ones, for one project as it is on disk now. */
  static async open(own: Rule[], project: string, origin?: string): Promise<Rulebook> {
    const patternOf = (glob: string, wide: boolean): Promise<PathPattern> =>
      wide && origin ? twinPattern(glob, project, origin) : pathPattern(glob, project, wide)
    const entries = [...own, ...BUILT_IN_RULES].map(async (rule) => ({
      rule,
      builtIn: BUILT_IN_RULES.includes(rule),
      path: rule.path === undefined ? null : await patternOf(rule.path, rule.verdict !== 'allow'),
    }))
    return new Rulebook(await Promise.all(entries))
  }

  /** The rules that match a call to any tool but `shell`. Without a place, those that match every call. */
  forTool(tool: string, place?: Pick<Place, 'path' | 'written'>): Match[] {
    return this.#entries
      .filter(({ rule, path }) => {
        if (rule.command !== undefined) return false
        if (path === null) return names(rule, tool)
        if (!place || !(names(rule, tool) || (READERS.includes(tool) && names(rule, 'read')))) return false
        return path.matches(place.path) || (rule.verdict !== 'allow' && path.matches(place.written))
      })
      .map(({ rule }) => ({ rule }))
  }

  /** The deny and ask rules that match a command line, or might. Certain matches come first. */
  againstLine(line: CommandLine, paths: NamedPath[]): Match[] {
    const readings = [line.source.trim(), ...line.all.flatMap(readingsOf)]
    const matches = this.#entries.flatMap(({ rule, builtIn, path }): Match[] => {
      if (rule.verdict === 'allow') return []
      if (!(path ? ['shell', 'read', 'write', 'edit'] : ['shell']).some((tool) => names(rule, tool)))
        return []
      const named = path === null || paths.some((each) => isTouched(rule, path, each))
      if (named && rule.command === undefined) return [{ rule }]
      const flags = builtIn ? 's' : 'is'
      const regex = new RegExp(rule.command ?? '', flags)
      if (named && readings.some((text) => regex.test(text) || regex.test(text.replaceAll(homedir(), '~'))))
        return [{ rule }]
      // Were a doubt enough for the built-in rules too, no command could have a variable for its program.
      if (builtIn) return []
      if (line.doubt) return [{ rule, doubt: line.doubt }]
      if (!named) return []
      const partial = partialRegex(regex.source, flags)
      const open = readings.some(
        (text) => text.includes(HOLE) && partial.test(text.slice(0, text.indexOf(HOLE))),
      )
      return open ? [{ rule, doubt: 'some of its words are only known when it runs' }] : []
    })
    return matches.sort((a, b) => Number(a.doubt !== undefined) - Number(b.doubt !== undefined))
  }

  /** The allow rule for one command. It is tried on the command as written, so `./npm` and `X=1 npm` are not `npm`. */
  allowing(invocation: Invocation): Rule | undefined {
    const known =
      [...invocation.assignments, ...invocation.words].every(isKnown) && invocation.words.length > 0
    return this.#entries.find(({ rule, path }) => {
      if (rule.verdict !== 'allow' || path !== null || !names(rule, 'shell')) return false
      return rule.command === undefined || (known && new RegExp(rule.command).test(writtenText(invocation)))
    })?.rule
  }
}

function names({ tool }: Rule, name: string): boolean {
  return !tool || listsTool(tool, name)
}

/** A rule for the file tools also holds for a command that would do the same to the path. */
function isTouched(rule: Rule, pattern: PathPattern, { place, reads, writes, deep }: NamedPath): boolean {
  const applies =
    names(rule, 'shell') ||
    (reads && names(rule, 'read')) ||
    (writes !== 'no' &&
      (names(rule, 'write') || names(rule, 'edit')) &&
      (!deep || writes === 'yes' || pattern.matches(place.path)))
  return (
    applies &&
    (pattern.matches(place.path) || pattern.matches(place.written) || (deep && pattern.liesIn(place.path)))
  )
}
