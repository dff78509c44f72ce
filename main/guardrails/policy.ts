import type { Mode } from '../../shared/settings.ts'
import type { Place } from './place.ts'

/** Whether a command would run in the sandbox. `why` is a sentence for the user. */
export type Confinement =
  { on: true } | { on: false; cause: 'mode' | 'requested' | 'unavailable'; why: string }

export type Access =
  | { kind: 'read'; place: Place }
  | { kind: 'write'; place: Place; creates: boolean }
  | { kind: 'command'; command: string; sandbox: Confinement }

export type Verdict = { verdict: 'allow' } | { verdict: 'ask' | 'deny'; why: string }

const ALLOW: Verdict = { verdict: 'allow' }
const PROTECTED = {
  '.git': "The path is inside .git, which holds the repository's history and hooks.",
  '.flotilla': "The path is inside .flotilla, which holds the project's settings for Flotilla.",
  data: "The path is inside Flotilla's own data folder.",
}

/** Why the mode rules out every access of this kind, if it does. */
export function denial(mode: Mode, kind: Access['kind']): string | null {
  if (mode !== 'plan' || kind === 'read') return null
  return `The session is in plan mode, which ${kind === 'write' ? 'changes no files' : 'runs no commands'}.`
}

export function judge(mode: Mode, access: Access): Verdict {
  const ask = (why: string): Verdict => ({ verdict: 'ask', why })
  const denied = denial(mode, access.kind)
  if (denied) return { verdict: 'deny', why: denied }
  if (mode === 'unrestricted') return ALLOW
  if (access.kind === 'command') {
    if (mode === 'ask') return ask('Ask mode asks before every command.')
    return access.sandbox.on ? ALLOW : ask(access.sandbox.why)
  }

  const { outside, secret, protectedBy } = access.place
  const writes = access.kind === 'write'
  if (writes && protectedBy) return ask(PROTECTED[protectedBy])
  // Changing a file reads it, and its lines enter the diff.
  if (secret && !(writes && access.creates)) return ask('The file may hold secrets.')
  if (outside) return ask('The path is outside the project.')
  return writes && mode === 'ask' ? ask('Ask mode asks before every change to a file.') : ALLOW
}

/** Whether an error message or a search may quote the place with no approval of its own. */
export function mayQuote(mode: Mode, place: Place): boolean {
  return judge(mode, { kind: 'read', place }).verdict === 'allow'
}
