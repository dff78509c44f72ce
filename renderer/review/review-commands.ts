import { FileDiff, History, Redo2 } from 'lucide-react'
import type { SessionRow } from '../../shared/rail.ts'
import { describeRewind } from '../../shared/review.ts'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { showError, showInspector } from '../store/actions.ts'
import { loadBackTo } from '../store/earlier.ts'
import { useStore } from '../store/store.ts'
import type { CommandSpec } from '../ui/command.ts'
import { useReview } from './review-store.ts'
import { askToUndo, takeBack } from './take-back.ts'

/** A rewind cannot be undone across a fresh start. */
const endsSearch = ({ kind }: TranscriptItem): boolean => kind === 'rewind' || kind === 'fresh-start'

async function redo(session: string): Promise<void> {
  if (!(await loadBackTo(endsSearch))) return
  const last = useStore.getState().view?.items.findLast(endsSearch)
  if (last?.kind === 'rewind') await takeBack(session, { kind: 'undo', undoId: last.key })
  else showError('This conversation has no rewind or revert to undo.')
}

export function reviewCommands({ id: session, project, changes }: SessionRow): CommandSpec[] {
  const { view } = useStore.getState()
  if (view?.id !== session) return []
  const last = view.items.findLast(endsSearch)
  const rewind = last?.kind === 'rewind' ? last : null
  return [
    {
      id: 'show-changes',
      label: 'Review changes',
      icon: FileDiff,
      slash: 'changes',
      when: project !== null,
      run() {
        showInspector('changes')
        // No file has this path, so the first one takes its place.
        if (changes) useReview.setState({ path: useReview.getState().path ?? '' })
      },
    },
    {
      id: 'rewind',
      label: 'Rewind the last prompt…',
      icon: History,
      slash: 'undo',
      run: () => askToUndo(session, { kind: 'prompt', messageId: null }),
    },
    {
      id: 'undo-rewind',
      label: rewind ? `Undo: ${describeRewind(rewind)}` : 'Undo the last rewind or revert',
      icon: Redo2,
      slash: 'redo',
      // It may be in a page that has not been loaded.
      when: last ? rewind !== null : view.earlier !== null,
      run: () => void redo(session),
    },
  ]
}
