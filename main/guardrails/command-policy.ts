/** What becomes of a command line. */
import { basename } from 'node:path'
import type { Grant } from '../../shared/approvals.ts'
import { type CommandLine, type Invocation, writtenText } from './command/line.ts'
import type { NamedPath } from './command/named-paths.ts'
import { isReadOnly } from './command/read-only.ts'
import { isKnown } from './command/words.ts'
import {
  askUnlessGranted,
  type Confinement,
  outright,
  PROTECTED,
  ruleAsk,
  type Standing,
  type Verdict,
} from './policy.ts'
import type { Rulebook } from './rulebook.ts'

export interface CommandFacts {
  line: CommandLine
  paths: NamedPath[]
  sandbox: Confinement
  /** The project has a `.git` of its own. */
  repository: boolean
  /** False where the shell is PowerShell, and the line may mean more to it than to bash. */
  trusted: boolean
}

/** Commands whose first words say what they do, so that an approval can leave the rest open. */
const TELLING_START =
  /^((npm|pnpm|yarn|bun) (test|run [\w:.-]+)|(cargo|go|dotnet|swift) (build|check|clippy|fmt|test|vet)|git (add|commit|diff|log|show|status)|make \w[\w.-]*|python3? -m (pytest|unittest)|(npx )?(pytest|tsc|vitest|jest|eslint|mypy))(?= |$)/

/** No approval would let a command in the sandbox write these. */
const LOCKED = /^(\.flotilla|\.git\/(config|hooks))(\/|$)/

export function judgeCommand(
  standing: Standing,
  facts: CommandFacts,
  rules: Pick<Rulebook, 'allowing'>,
): Verdict {
  const settled = outright(standing, 'command')
  if (settled) return settled
  const { line, paths, sandbox } = facts
  const written = paths.flatMap(({ place, writes }) => (writes === 'yes' && place.protectedBy ? place : []))
  const locked = sandbox.on && written.find(({ name }) => LOCKED.test(name))
  if (locked)
    return {
      verdict: 'deny',
      why: `The sandbox keeps ${locked.name} read-only. A command can change it only with unsandboxed: true, which asks the user.`,
    }
  // The sandbox hides the data folder. In a worktree, `cd src; rm ../a` only seems to lead there.
  const guarded = written.find(({ protectedBy }) => !(sandbox.on && protectedBy === 'data'))
  // Whatever else makes it ask, the user must learn that it would run with no sandbox.
  const where = sandbox.on ? '' : ` ${sandbox.why}`
  if (guarded?.protectedBy)
    return {
      verdict: 'ask',
      why: `The command changes ${guarded.name}. ${PROTECTED[guarded.protectedBy]}${where}`,
    }

  const unsandboxed = !sandbox.on
  const exact: Grant = { kind: 'command', command: line.source.trim(), unsandboxed }
  const asked = ruleAsk(standing, exact)
  if (asked)
    return asked.verdict === 'ask' ? { ...asked, why: asked.why.replace(/[^.!?]$/, '$&.') + where } : asked
  const auto = standing.mode === 'auto'
  if (auto && sandbox.on) return { verdict: 'allow', why: 'It runs in the sandbox.' }

  const leaves = !sandbox.on && sandbox.cause === 'requested'
  const why = auto || leaves ? where.trim() : `Ask mode asks before every command.${where}`
  const contained = isContained(facts)
  const tame = contained && paths.every(isTame)
  const readsOnly = (each: Invocation): boolean =>
    tame &&
    isReadOnly(each, facts.repository && line.folders.length === 0) &&
    !paths.some(looksLikeOption(each))
  if (auto && !leaves && tame && line.top.every(readsOnly) && !paths.some(({ writes }) => writes === 'yes'))
    return { verdict: 'allow', why: 'It only reads, inside the project.' }

  const prefixes = standing.grants.flatMap((grant) =>
    grant.kind === 'prefixes' && grant.unsandboxed === unsandboxed ? grant.prefixes : [],
  )
  const used = new Set<string>()
  /** The commands that nothing covers. */
  function open(each: Invocation): Invocation[] {
    const rule = leaves ? undefined : rules.allowing(each)
    if (rule) used.add(`The rule "${rule.id}" allows it.`)
    else if (tame && prefixes.includes(prefixOf(each) ?? '')) used.add('An approval covers it.')
    else if (each.transparent && each.assignments.length === 0 && each.words[0]?.text === each.program)
      return each.inner.flatMap(open)
    else if (!readsOnly(each)) return [each]
    return []
  }
  const left = contained ? line.top.flatMap(open) : line.top
  if (contained && left.length === 0 && used.size > 0) return { verdict: 'allow', why: [...used].join(' ') }

  const verdict = askUnlessGranted(standing, why, exact)
  const wanted = [...new Set(left.map(prefixOf))]
  const wider = tame && wanted.length > 0 && wanted.every((prefix) => prefix !== null)
  return verdict.verdict === 'ask' && wider
    ? { ...verdict, grant: { kind: 'prefixes', prefixes: wanted, unsandboxed } }
    : verdict
}

/** Whether the line can be let through command by command: all is known, and nothing beside the commands reaches far. */
function isContained({ line, paths, trusted }: CommandFacts): boolean {
  if (!trusted || line.doubt !== null || !line.redirects.every(({ target }) => isKnown(target))) return false
  return paths.every(
    ({ place, exists, redirect }) => !(place.secret && exists) && !(redirect && place.outside),
  )
}

/** Most words are no paths, so one that would lie outside counts only if it is there or may be written. */
function isTame({ place, exists, writes }: NamedPath): boolean {
  if (place.protectedBy && writes !== 'no') return false
  return !(place.outside || place.protectedBy === 'data') || (!exists && writes === 'no')
}

/** The shell would hand a file named `--output=x` to the program as an option. */
function looksLikeOption({ words }: Invocation): (path: NamedPath) => boolean {
  return ({ place, exists }) =>
    exists && basename(place.written).startsWith('-') && words.some(({ glob }) => glob !== null)
}

function prefixOf(invocation: Invocation): string | null {
  return invocation.words.every(isKnown) ? (TELLING_START.exec(writtenText(invocation))?.[0] ?? null) : null
}
