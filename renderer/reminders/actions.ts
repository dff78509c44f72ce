import { focusComposer, followTranscript, showError } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { draftOf, editDraft } from '../store/drafts.ts'
import { useStore } from '../store/store.ts'

/** With no text, it readies the composer for one. A note that is refused goes back there. */
export async function addNote(session: string, text?: string): Promise<void> {
  const reply = text ? await send({ type: 'note.add', session, text }) : null
  if (reply?.ok) return followTranscript()
  if (reply) showError(reply.error.message)
  editDraft(session, `/note ${text ?? ''}${draftOf(session).replace(/^\/note\s*/, '')}`)
  focusComposer()
}

/** The dialog shows the open session's reminders. `prompt` is what its form begins with. */
export function showReminders(reminderPrompt = ''): void {
  useStore.setState({ dialog: 'reminders', reminderPrompt })
}
