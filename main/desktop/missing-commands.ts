import { existsSync } from 'node:fs'
import type { CommandType } from '../../shared/commands.ts'
import type { Core } from '../core.ts'
import { modelFileOf, moveModel } from '../fleet/move-model.ts'
import { moveProject } from '../fleet/move-project.ts'
import { isLost } from '../fleet/project.ts'
import type { AppStatePublisher } from './app-state.ts'
import type { Handlers } from './ipc.ts'

type MissingCommand = Extract<CommandType, `missing.${string}`>

export function missingCommands(core: Core, state: AppStatePublisher): Pick<Handlers, MissingCommand> {
  const { fleet, engines } = core
  /** A model that is in memory works on without its file. */
  const lacks = (file: string): boolean =>
    !existsSync(file) && !engines.inMemory().some(({ path, loaded }) => path === file && loaded)
  return {
    'missing.find'({ session }) {
      const { log } = fleet.get(session)
      const { project } = log.state
      const model = modelFileOf(log.state, state.settings)
      return {
        project: project !== null && isLost(project) ? project : null,
        model: model !== null && lacks(model) ? model : null,
      }
    },
    'missing.move-project': ({ session, to }) => moveProject(fleet, fleet.get(session), to),
    async 'missing.move-model'({ from, to }) {
      await moveModel(core, from, to)
      state.settingsChanged()
    },
  }
}
