/** The one-click ways past a limit. */
import type { Command } from '../../shared/commands.ts'
import type { NearestCeiling } from '../../shared/limit-commands.ts'
import { tokenCeilingSchema } from '../../shared/limits.ts'
import { formatCount } from '../ui/format.ts'
import { formatLength } from './fields.ts'

export interface Remedy {
  label: string
  hint: string
  command: Command
}

/** A raised ceiling has room for at least this many calls the size of the next. */
const CALLS = 4

/** `secs` is the deadline's length, where it is the session's own. */
export function renewSteps(session: string, secs: number | null): [extend: Remedy, lift: Remedy] {
  const type = 'session.renew-deadline'
  return [
    {
      label: secs === null ? 'Extend' : `Extend by ${formatLength(secs)}`,
      hint: 'Give the deadline its length again, from now',
      command: { type, session, lift: false },
    },
    { label: 'Lift', hint: 'Remove the deadline', command: { type, session, lift: true } },
  ]
}

/** Doubles the ceiling, or more where that would not let the task go on, and rounds it up to two digits. */
export function raiseStep({ owner, ceiling, spent }: NearestCeiling, nextInput: number): Remedy {
  const wanted = Math.max(ceiling * 2, spent + nextInput * CALLS)
  const step = 10 ** Math.max(0, `${wanted}`.length - 2)
  const tokens = Math.min(Math.ceil(wanted / step) * step, tokenCeilingSchema.maxValue ?? wanted)
  return {
    label: `Raise ${owner === null ? 'daily ' : ''}ceiling to ${formatCount(tokens)}`,
    hint:
      owner === null
        ? 'For all sessions, from today on. The task then continues.'
        : 'The task then continues.',
    command:
      owner === null
        ? { type: 'settings.update', patch: { daily_tokens: tokens } }
        : { type: 'session.set-limits', session: owner, patch: { max_tokens: tokens } },
  }
}
