import type { TaskSettings } from '../../shared/library.ts'
import type { ModelChoice } from '../../shared/models.ts'
import type { Settings, SettingsPatch } from '../../shared/settings.ts'
import type { FleetHost } from './host.ts'

/** The app's settings, under the chosen model's own, under a task's flags. */
export function taskSettings(
  host: Pick<FleetHost, 'modelSettings'>,
  app: Settings,
  model: ModelChoice | null,
  flags: SettingsPatch = {},
): TaskSettings {
  const chosen = { ...app, ...model, ...flags }
  return { ...chosen, ...host.modelSettings?.(chosen), ...flags }
}
