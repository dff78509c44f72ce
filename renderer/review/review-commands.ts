import { FileDiff, History, Redo2 } from 'lucide-react'
import type { SessionRow } from '../../shared/rail.ts'
import { describeRewind } from '../../shared/review.ts'
import { showInspector } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import type { CommandSpec } from '../ui/command.ts'
import { useReview } from './review-store.ts'
import { askToUndo, takeBack } from './take-back.ts'

export function reviewCommands({ id: session, project, changes }: SessionRow): CommandSpec[] {
  const { view } = useStore.getState()
  if (view?.id !== session) return []
  const last = view.items.findLast(({ kind }) => kind === 'rewind' || kind === 'fresh-start')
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
      label: `Undo: ${rewind && describeRewind(rewind)}`,
      icon: Redo2,
      slash: 'redo',
      when: rewind !== null,
      run: () => void (rewind && takeBack(session, { kind: 'undo', undoId: rewind.key })),
    },
  ]
}
