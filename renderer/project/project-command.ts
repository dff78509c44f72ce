import { FolderCog } from 'lucide-react'
import type { SessionRow } from '../../shared/rail.ts'
import { showProjectSettings } from '../store/dialog-pages.ts'
import { useStore } from '../store/store.ts'
import type { CommandSpec } from '../ui/command.ts'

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
