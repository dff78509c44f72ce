import { Gauge, GitBranch, type LucideIcon, Shield } from 'lucide-react'
import { type ComponentType, type ReactNode, useEffect, useRef } from 'react'
import { ProjectLimits } from '../limits/ProjectLimits.tsx'
import { SandboxSection } from '../sandbox/SandboxSection.tsx'
import { PagedDialog } from '../settings/PagedDialog.tsx'
import { useProjectPage } from '../store/dialog-pages.ts'
import { useStore } from '../store/store.ts'
import type { ProjectSectionProps } from '../store/use-project.ts'
import { useProject } from '../store/use-project.ts'
import { baseName } from '../ui/paths.ts'
import { SetUpSection } from '../worktree/SetUpSection.tsx'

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

export function ProjectDialog(): ReactNode {
  const project = useStore((state) => state.dialogProject)
  const settings = useProject(project)
  const page = useProjectPage((state) => state.page)
  return (
    <PagedDialog
      title={`Project settings: ${baseName(project)}`}
      footer={<span className="hint">Changes are saved as you make them.</span>}
      pages={PAGES}
      page={page}
      onTurn={(name) => useProjectPage.setState({ page: name, sent: false })}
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
      if (useProjectPage.getState().sent)
        section.current?.querySelector<HTMLElement>('input, button')?.focus()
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
