import '../settings/settings.css'
import type { ComponentType, ReactNode } from 'react'
import type { ProjectSettings } from '../../shared/project.ts'
import { ProjectLimits } from '../limits/ProjectLimits.tsx'
import { SandboxSection } from '../sandbox/SandboxSection.tsx'
import { useStore } from '../store/store.ts'
import { Modal } from '../ui/Modal.tsx'
import { baseName } from '../ui/paths.ts'
import { SetUpSection } from '../worktree/SetUpSection.tsx'
import { useProject } from './use-project.ts'

export interface ProjectSectionProps {
  project: string
  settings: ProjectSettings
}

const SECTIONS: [title: string, section: ComponentType<ProjectSectionProps>][] = [
  ['Limits for new sessions', ProjectLimits],
  ['Sandbox', SandboxSection],
  ['Worktrees', SetUpSection],
]

export function showProjectSettings(project: string): void {
  useStore.setState({ dialog: 'project', dialogProject: project })
}

export function ProjectDialog(): ReactNode {
  const project = useStore((state) => state.dialogProject)
  const settings = useProject(project)
  const footer = <span className="hint">Changes are saved as you make them.</span>
  return (
    <Modal title={`Project settings: ${baseName(project)}`} footer={footer}>
      <div className="settings">
        {settings &&
          SECTIONS.map(([title, Section]) => (
            <section key={title}>
              <h3>{title}</h3>
              <Section project={project} settings={settings} />
            </section>
          ))}
      </div>
    </Modal>
  )
}
