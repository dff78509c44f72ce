import { useEffect } from 'react'
import { create } from 'zustand'
import type { Reply } from '../../shared/commands.ts'
import type { ProjectPatch, ProjectSettings } from '../../shared/project.ts'
import { send } from './bridge.ts'

/** What each page of a project's settings is given. */
export interface ProjectSectionProps {
  project: string
  settings: ProjectSettings
}

const useProjects = create<Record<string, ProjectSettings>>(() => ({}))

function keep(project: string, reply: Reply<ProjectSettings>): Reply<ProjectSettings> {
  if (reply.ok) useProjects.setState({ [project]: reply.value })
  return reply
}

/** A project's settings, read again each time a component asks. Null until they have arrived. */
export function useProject(project: string | null): ProjectSettings | null {
  useEffect(() => {
    if (project !== null) void send({ type: 'project.read', project }).then((reply) => keep(project, reply))
  }, [project])
  return useProjects((projects) => (project === null ? null : (projects[project] ?? null)))
}

export async function updateProject(project: string, patch: ProjectPatch): Promise<Reply<ProjectSettings>> {
  return keep(project, await send({ type: 'project.update', project, patch }))
}
