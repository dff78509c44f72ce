import { homedir } from 'node:os'
import type { Environment } from '../workspace/commands/environment.ts'
import { trustedPath } from '../workspace/commands/trusted-path.ts'
import { isWithin } from '../workspace/paths.ts'

/** For a hook or a server. It runs outside the sandbox, so it must not find a program that an agent put in `projects`. */
export async function unconfinedEnvironment(env: Environment, projects: string[]): Promise<Environment> {
  // The user's own programs lie in the home folder, also when that is opened as a project.
  const exposed = projects.filter((project) => !isWithin(project, homedir()))
  // Python's caches would count as a change to a hashed folder.
  return { ...env, PATH: await trustedPath(env.PATH, exposed), PYTHONDONTWRITEBYTECODE: '1' }
}
