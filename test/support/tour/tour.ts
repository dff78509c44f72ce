/** One walk through every screen of the app: empty, busy and broken. What to do at each is the caller's. */
import type { Page } from '@playwright/test'
import type { LaunchOptions } from '../app.ts'
import type { App } from '../app-driver.ts'
import type { ScriptedEndpoint } from '../scripted-endpoint.ts'
import { API_TOKEN, CONFIG, writeWorld } from './content.ts'
import { FLEET_LEGS } from './fleet-legs.ts'
import { Guide, type Leg } from './guide.ts'
import { SESSION_LEGS } from './session-legs.ts'
import { SETTINGS_LEGS } from './settings-legs.ts'
import { START_LEGS } from './start-legs.ts'

/** In order: each builds on those before it. */
export const LEGS: Leg[] = [...START_LEGS, ...SESSION_LEGS, ...FLEET_LEGS, ...SETTINGS_LEGS]

export async function beginTour(
  launch: (options: LaunchOptions) => Promise<App>,
  endpoint: ScriptedEndpoint,
  onScreen: (name: string, page: Page) => Promise<void>,
): Promise<Guide> {
  const app = await launch({ config: CONFIG, env: { FLOTILLA_API_TOKEN: API_TOKEN } })
  writeWorld(app.folders.root)
  const guide = new Guide(app, endpoint, onScreen)
  await guide.shrink()
  return guide
}
