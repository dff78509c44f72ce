import './reminders.css'
import { History, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Command } from '../../shared/commands.ts'
import { act, focusComposer } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { IconButton } from '../ui/Button.tsx'
import { UserNote } from './UserNote.tsx'

/** What stands under the conversation without being part of it: the recap, and the notes that wait. */
export function TranscriptEnd({ session, running }: { session: string; running: boolean }): ReactNode {
  const recap = useStore(({ view }) => view?.state.recap)
  const notes = useStore(({ view }) => view?.state.notes)
  const hint = `the model gets it with ${running ? 'its next turn' : 'the next task'}`

  function remove(command: Command): void {
    focusComposer()
    void act(command)
  }

  return (
    <>
      {recap && (
        // A new element when the account arrives, since the transcript follows only its own children's coming.
        <section key={recap.account} className="recap" aria-label="Recap">
          <p className="card-label hint">
            <History size={12} /> While you were away
          </p>
          <p className="card-text">{recap.facts}</p>
          {recap.account && (
            <p
              className="card-text recap-account"
              title="In the model’s words. The lines above are from the log."
            >
              {recap.account}
            </p>
          )}
          <IconButton
            label="Dismiss recap"
            icon={X}
            onClick={() => remove({ type: 'recap.dismiss', session })}
          />
        </section>
      )}
      {notes?.map(({ noteId, text }) => (
        <UserNote
          key={noteId}
          text={text}
          waiting={{ hint, onRemove: () => remove({ type: 'note.cancel', session, noteId }) }}
        />
      ))}
    </>
  )
}
