import { Gauge, GitBranch, type LucideIcon, Shield } from 'lucide-react'
import { type ComponentType, type ReactNode, useEffect, useRef } from 'react'
import { create } from 'zustand'
import type { ProjectSettings } from '../../shared/project.ts'
import { ProjectLimits } from '../limits/ProjectLimits.tsx'
import { SandboxSection } from '../sandbox/SandboxSection.tsx'
import { PagedDialog } from '../settings/PagedDialog.tsx'
import { useStore } from '../store/store.ts'
import { baseName } from '../ui/paths.ts'
import { SetUpSection } from '../worktree/SetUpSection.tsx'
import { useProject } from './use-project.ts'

export interface ProjectSectionProps {
  project: string
  settings: ProjectSettings
}

interface Page {
  name: string
  title: string
  icon: LucideIcon
  Section: ComponentType<ProjectSectionProps>
}

const PAGES: Page[] = [
  { name: 'Limits', title: 'Limits for new sessions', icon: Gauge, Section: ProjectLimits },
  { name: 'Sandbox', title: 'What the sandbox allows', icon: Shield, Section: SandboxSection },
  { name: 'Worktrees', title: 'Worktrees', icon: GitBranch, Section: SetUpSection },
]

/** `sent`: the user was sent to this page to change something, so its first field takes the focus. */
const usePage = create<{ page: string; sent: boolean }>(() => ({ page: 'Limits', sent: false }))

/** With no page, it opens where it was left. */
export function showProjectSettings(project: string, page?: 'Sandbox' | 'Worktrees'): void {
  usePage.setState(page ? { page, sent: true } : { sent: false })
  useStore.setState({ dialog: 'project', dialogProject: project })
}

export function ProjectDialog(): ReactNode {
  const project = useStore((state) => state.dialogProject)
  const settings = useProject(project)
  const page = usePage((state) => state.page)
  return (
    <PagedDialog
      title={`Project settings: ${baseName(project)}`}
      footer={<span className="hint">Changes are saved as you make them.</span>}
      pages={PAGES}
      page={page}
      onTurn={(name) => usePage.setState({ page: name, sent: false })}
    >
      {(each) => settings && <ProjectPage {...each} project={project} settings={settings} />}
    </PagedDialog>
  )
}

function ProjectPage({ title, Section, project, settings }: Page & ProjectSectionProps): ReactNode {
  const section = useRef<HTMLElement>(null)

  // After the dialog has taken the focus for itself.
  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      if (usePage.getState().sent) section.current?.querySelector<HTMLElement>('input, button')?.focus()
    })
    return () => cancelAnimationFrame(frame)
  }, [])

  return (
    <section ref={section}>
      <h3>{title}</h3>
      <Section project={project} settings={settings} />
    </section>
  )
}
