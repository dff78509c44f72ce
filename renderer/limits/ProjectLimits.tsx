import type { ReactNode } from 'react'
import { useApp } from '../store/store.ts'
import type { ProjectSectionProps } from '../store/use-project.ts'
import { updateProject } from '../store/use-project.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { LimitsForm } from './LimitsForm.tsx'
import { useEditedLimits } from './use-edited.ts'

export function ProjectLimits({ project, settings }: ProjectSectionProps): ReactNode {
  const mode = useApp((app) => app.settings.mode)
  const { error, ...edited } = useEditedLimits(settings.limits, (_patch, limits) =>
    updateProject(project, { limits }),
  )
  return (
    <>
      <LimitsForm {...edited} session={null} project={project} mode={mode} />
      <ErrorText error={error} />
    </>
  )
}
