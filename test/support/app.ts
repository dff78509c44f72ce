/** Playwright's `test`, with the real app on fresh folders and a scripted endpoint. */
import { test as base, expect } from '@playwright/test'
import { App } from './app-driver.ts'
import { makeFolders, writeConfig } from './folders.ts'
import { SCRIPTED_MODEL, type ScriptedEndpoint, startScriptedEndpoint } from './scripted-endpoint.ts'

export interface LaunchOptions {
  /** The project's files. */
  files?: Record<string, string>
  /** Keys of `config.yaml`. Unless `model` is among them, the scripted endpoint is the model. */
  config?: Record<string, unknown>
  /** Laid over this process's environment. An undefined value removes the variable. */
  env?: NodeJS.ProcessEnv
  /** A packaged app's executable, in place of the built checkout. */
  executable?: string
}

interface Fixtures {
  endpoint: ScriptedEndpoint
  /** The app is quit after the test, which fails if its window logged an error. */
  launch(options?: LaunchOptions): Promise<App>
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async endpoint({}, use) {
    const endpoint = await startScriptedEndpoint()
    await use(endpoint)
    await endpoint.stop()
  },

  async launch({ endpoint }, use) {
    const apps: App[] = []
    await use(async ({ files, config = {}, env, executable } = {}) => {
      const folders = makeFolders(files)
      const model = 'model' in config ? {} : { endpoint: endpoint.url, model: SCRIPTED_MODEL }
      // A recap is a model call at a time that no test of something else has scripted.
      writeConfig(folders.dataDir, { recaps: false, ...model, ...config })
      const app = new App(folders, env, executable)
      apps.push(app)
      await app.start()
      return app
    })
    for (const app of apps) await app.quit().finally(app.folders.remove)
    expect(
      apps.flatMap((app) => app.errors),
      "errors in the window's console",
    ).toEqual([])
  },
})

export { expect }
