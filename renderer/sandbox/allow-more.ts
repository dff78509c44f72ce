import { showProjectSettings } from '../project/ProjectDialog.tsx'
import { revealSandboxSection } from './SandboxSection.tsx'

/** Opens the project's settings at the sandbox's section. */
export function allowMore(project: string): void {
  revealSandboxSection()
  showProjectSettings(project)
}
