/** Leaving plan mode. */
import { FlotillaError } from '../../shared/errors.ts'
import type { Message } from '../../shared/messages.ts'
import { hasPlan } from '../../shared/plan.ts'
import type { Mode } from '../../shared/settings.ts'
import { PLAN_NOTE } from '../kernel/notes.ts'
import type { Session } from './session.ts'

const PLAN_ENDED_NOTE = 'Plan mode has ended: files can be changed and commands run.'

/** The mode and the prompt are stored together, so a crash leaves both or neither. */
export function approvePlan({ log, tasks }: Session, mode: Exclude<Mode, 'plan'>): void {
  if (!hasPlan(log.state)) throw new FlotillaError('input', 'There is no finished plan to approve.')
  tasks.sendAgain('The plan is approved. Carry it out.', {
    before: [{ type: 'mode-changed', mode }],
    follows: true,
  })
}

/** For a model that was last told that it may change nothing, however the mode was left. A summary may say so too. */
export function planEndedNote({ log }: Session, messages: Message[]): string | null {
  const told = messages.findLast(({ text }) => text === PLAN_NOTE || text === PLAN_ENDED_NOTE)
  return (told ? told.text === PLAN_NOTE : log.state.task?.planning) ? PLAN_ENDED_NOTE : null
}
