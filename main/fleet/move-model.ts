import { existsSync } from 'node:fs'
import type { ModelChoice } from '../../shared/models.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { checkGguf } from '../gguf/check.ts'
import type { ModelLibrary } from '../models/library.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import type { Fleet } from './fleet.ts'

const NO_MODEL: ModelChoice = { model: null, endpoint: null }

/** The file that a session would go on with, or null for a server. Resume keeps a failed task's `--model`. */
export function modelFileOf({ model, task }: SessionState, app: ModelChoice): string | null {
  const flags = task?.outcome?.outcome === 'failed' ? task.settings : undefined
  const choice = { ...app, ...model, ...flags }
  return choice.endpoint === null ? choice.model : null
}

/** Has all that used the file at `from` use the one at `to`, with the same settings. */
export async function moveModel(
  { library, settings, fleet }: { library: ModelLibrary; settings: SettingsFile; fleet: Fleet },
  from: string,
  to: string,
): Promise<void> {
  await checkGguf(to)
  const model = (await library.add(to))[0]?.path ?? to
  library.file.edit((records) => {
    const own = records.settings[from]
    if (own) records.settings[model] ??= own
    if (!existsSync(from)) records.added = records.added.filter((added) => added !== from)
  })
  const app = settings.read().settings
  if (app.endpoint === null && app.model === from) await settings.update({ model })
  for (const { log } of fleet.sessions()) {
    if (modelFileOf(log.state, NO_MODEL) === from)
      log.record({ type: 'model-changed', model: { model, endpoint: null } })
  }
  await library.refresh()
}
