import { homedir } from 'node:os'
import log from 'electron-log/main'
import type { CommandType } from '../../shared/commands.ts'
import { messageOf } from '../../shared/errors.ts'
import type { ModelChoice } from '../../shared/models.ts'
import type { SettingsPatch } from '../../shared/settings.ts'
import type { Core } from '../core.ts'
import { checkGguf } from '../gguf/check.ts'
import { lookUp } from '../models/download-plan.ts'
import { adoptLoginVariables } from '../models/login-variables.ts'
import { followSystemProxy } from '../models/system-network.ts'
import { tryModel } from '../models/try-model.ts'
import { resolveUserPath } from '../settings/user-path.ts'
import type { AppStatePublisher } from './app-state.ts'
import { pick } from './files.ts'
import type { Handlers } from './ipc.ts'
import { systemProxyFor } from './lock-down.ts'

type ModelCommand = Extract<CommandType, `${'settings' | 'model' | 'endpoint'}.${string}`>

/** Makes the first search, follows what `flotilla models` changes, and resumes a download that was cut short. */
export function startLibrary(core: Core, state: AppStatePublisher): () => void {
  const { library } = core
  const report = (error: unknown): void => log.warn(`library: ${messageOf(error)}`)
  followSystemProxy(systemProxyFor)
  library.refresh().catch(report)
  let ended = false
  adoptLoginVariables()
    .then((adopted) => {
      if (ended) return
      if (adopted) library.refresh().catch(report)
      const cutShort = library.downloads.cutShort()
      if (cutShort) download(core, state, cutShort).catch(report)
    })
    .catch(report)
  const unwatch = library.file.watch(() => void library.refresh().catch(report))
  return () => {
    ended = true
    unwatch()
  }
}

export function modelCommands(core: Core, state: AppStatePublisher): Pick<Handlers, ModelCommand> {
  const { library, endpoints, engines } = core
  const trials = new Map<string, AbortController>()
  const keyOf = ({ model, endpoint }: ModelChoice): string => `${endpoint} ${model}`
  const update = (patch: SettingsPatch): Promise<void> => updateSettings(core, state, patch)
  const isAppsModelListed = (): boolean =>
    state.settings.endpoint === null && !!library.models?.some(({ path }) => path === state.settings.model)
  /** A path that is copied from a file manager often comes in quotes. */
  const typedPath = (text: string): string => resolveUserPath(text.replace(/^(["'])(.*)\1$/, '$2'), homedir())
  return {
    'settings.update': ({ patch }) => update(patch),
    'model.download': ({ id }) => adoptLoginVariables().then(() => download(core, state, id)),
    'model.unload': () => engines.unload(),
    'model.cancel-download': () => library.downloads.pause(),
    'model.discard-download': ({ id }) => library.downloads.discard(id),
    'model.look-up': ({ name }) =>
      adoptLoginVariables().then(async () => lookUp(name, await library.measure())),
    async 'model.refresh'() {
      await library.refresh()
      const { model, endpoint } = state.settings
      // It was named in `config.yaml` alone. If it cannot be added, its next task says why.
      if (endpoint === null && model !== null && !isAppsModelListed())
        await library.add(model).catch(() => {})
    },
    'model.add': ({ path }) => library.add(typedPath(path)),
    'model.pick-folder': (_command, viewer) =>
      pick(viewer, { title: 'Choose a folder of models', properties: ['openDirectory'] }),
    async 'model.use-file'({ path }) {
      await checkGguf(typedPath(path))
      const [added] = await library.add(typedPath(path))
      await update({ model: added?.path ?? typedPath(path), endpoint: null })
    },
    async 'model.remove'({ path }) {
      const listed = isAppsModelListed()
      await library.remove(path, (leaving) => engines.release(leaving))
      if (listed && !isAppsModelListed()) await update({ model: null })
    },
    async 'model.configure'({ path, settings }) {
      await library.configure(path, settings)
      engines.switchTo(state.settings)
      state.engineChanged()
    },
    async 'model.try'({ model: choice }) {
      const controller = new AbortController()
      trials.get(keyOf(choice))?.abort()
      trials.set(keyOf(choice), controller)
      const settings = { ...state.settings, ...choice, ...library.settingsOf(choice) }
      try {
        const trial = await engines.use(settings, (engine) => tryModel(engine, settings, controller.signal))
        if (choice.endpoint === null && choice.model !== null) await library.recordTrial(choice.model, trial)
        return trial
      } catch (error) {
        if (controller.signal.aborted) return null
        throw error
      }
    },
    'model.stop-try': ({ model }) => trials.get(keyOf(model))?.abort(),
    'endpoint.save': (wanted) => endpoints.save(wanted).finally(() => state.modelsChanged()),
    'endpoint.remove': ({ url }) => endpoints.remove(url).finally(() => state.modelsChanged()),
    async 'endpoint.use'({ url, model }) {
      const saved = await endpoints.save({ url })
      await update({ endpoint: saved.url, model })
    },
  }
}

/** The first chat model to arrive becomes the app's. */
async function download(core: Core, state: AppStatePublisher, id: string): Promise<void> {
  const model = await core.library.fetch(id)
  const unchosen = state.settings.model === null && state.settings.endpoint === null
  if (model !== null && unchosen && core.library.isForTasks(id, model))
    await updateSettings(core, state, { model })
}

async function updateSettings(core: Core, state: AppStatePublisher, patch: SettingsPatch): Promise<void> {
  await core.settings.update(patch)
  state.settingsChanged()
}
