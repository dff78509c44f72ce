import { ChartNoAxesColumn, FoldVertical, Gauge } from 'lucide-react'
import type { AppState } from '../../shared/pushes.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { act, followTranscript, openSession, showDialog } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import type { CommandSpec } from '../ui/command.ts'

export async function compactNow(session: string): Promise<void> {
  if (await act({ type: 'session.compact', session })) followTranscript()
}

/** With no row, they are the new-session screen's. */
export function limitCommands(row: SessionRow | undefined, app: AppState): CommandSpec[] {
  return [
    {
      id: 'limits',
      label: 'Limits',
      icon: Gauge,
      slash: 'limits',
      // The dialog belongs to a composer, and the first-run screen has none.
      when: row !== undefined || app.engine.name !== null,
      run() {
        if (row && row.id !== useStore.getState().open) openSession(row.id)
        showDialog('limits')
      },
    },
    {
      id: 'compact',
      label: 'Compact now',
      icon: FoldVertical,
      slash: 'compact',
      when: row !== undefined,
      run: () => row && void compactNow(row.id),
    },
    { id: 'usage', label: 'Usage', icon: ChartNoAxesColumn, slash: 'usage', run: () => showDialog('usage') },
  ]
}
