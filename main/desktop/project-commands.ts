import type { Core } from '../core.ts'
import type { Handlers } from './ipc.ts'

export function projectCommands({ store }: Core): Pick<Handlers, 'project.read' | 'project.update'> {
  return {
    'project.read': ({ project }) => store.projects.read(project),
    'project.update': ({ project, patch }) => store.projects.update(project, patch),
  }
}
