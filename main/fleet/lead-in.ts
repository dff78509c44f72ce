import type { Prompt } from '../../shared/events.ts'
import type { Message, UserMessage } from '../../shared/messages.ts'
import { checkNote, outcomeNote, PLAN_NOTE, restoredNote } from '../kernel/notes.ts'
import { modeOf } from './permissions.ts'
import { planEndedNote } from './plan.ts'
import { documentNotes } from './prompt-attachments.ts'
import type { Session } from './session.ts'
import { waitingNotes } from './user-notes.ts'

/** The prompt, after all that the model has to know first. */
export function leadIn(
  session: Session,
  prompt: Prompt,
  messages: Message[],
): Omit<UserMessage, 'id' | 'role'>[] {
  const { log, jobs, lineage } = session
  const { task, untold, project, parent } = log.state
  const news = [
    task?.outcome && outcomeNote(task.outcome, jobs),
    prompt.follows && unmetCheckNote(session),
    restoredNote(untold),
  ]
  const mode =
    modeOf(lineage) === 'plan'
      ? project !== null && parent === null && PLAN_NOTE
      : planEndedNote(session, messages)
  return [
    ...waitingNotes(session),
    ...news.flatMap((text) => (text ? ({ source: 'note', text } as const) : [])),
    ...(mode ? [{ source: 'note', text: mode, standing: 'mode' } as const] : []),
    {
      source: 'prompt',
      text: prompt.text,
      ...(prompt.attachments && { attachments: prompt.attachments }),
      ...(prompt.follows && { follows: true }),
      ...(prompt.reminder && { reminder: prompt.reminder.by }),
    },
    ...documentNotes(prompt.attachments),
  ]
}

/** The run that used up the check's limit was never shown to the model. */
function unmetCheckNote({ log }: Session): string | null {
  const { task, limits } = log.state
  const outcome = task?.outcome
  if (outcome?.outcome !== 'completed' || outcome.check?.met !== false || outcome.stoppedBy) return null
  const run = log.events().findLast((event) => event.type === 'check-ended')
  return run && limits.done_check ? checkNote(limits.done_check, run) : null
}
