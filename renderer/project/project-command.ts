import { FolderCog } from 'lucide-react'
import type { SessionRow } from '../../shared/rail.ts'
import type { CommandSpec } from '../commands/command.ts'
import { useStore } from '../store/store.ts'
import { showProjectSettings } from './ProjectDialog.tsx'

/** For the session's project or, with no session, the one on the new-session screen. */
export function projectCommand(row: SessionRow | undefined): CommandSpec {
  const project = row ? row.project : useStore.getState().draftProject
  return {
    id: 'project',
    label: 'Project settings',
    icon: FolderCog,
    slash: 'project',
    when: project !== null,
    run: () => project !== null && showProjectSettings(project),
  }
}
