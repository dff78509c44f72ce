import { app } from 'electron'
import log from 'electron-log/main'
import { openCore } from '../core.ts'
import { builtWorker } from '../engine/local/fork-worker.ts'
import { worktreeCommands } from '../fleet/worktree-commands.ts'
import { sandboxStatus } from '../guardrails/sandbox/availability.ts'
import { apiCommands } from './api-commands.ts'
import { AppStatePublisher } from './app-state.ts'
import { attachmentCommands } from './attachment-commands.ts'
import { briefingCommands } from './briefing-commands.ts'
import { helpCommands } from './help.ts'
import { hookCommands } from './hook-commands.ts'
import { serveCommands } from './ipc.ts'
import { limitCommands } from './limit-commands.ts'
import { startedAtLogin } from './login-item.ts'
import { mcpCommands } from './mcp-commands.ts'
import { missingCommands } from './missing-commands.ts'
import { modelCommands, startLibrary } from './model-commands.ts'
import { followPower } from './power.ts'
import { startPresence } from './presence.ts'
import { projectCommands } from './project-commands.ts'
import { QuitGuard } from './quit-guard.ts'
import { reminderCommands } from './reminder-commands.ts'
import { reviewCommands } from './review-commands.ts'
import { ruleCommands } from './rule-commands.ts'
import { sessionCommands } from './session-commands.ts'
import { withWaysOn } from './start-failure.ts'
import { stayReachable } from './stay-reachable.ts'
import { watchStore } from './store-watch.ts'
import { systemCommands } from './system-commands.ts'
import { windowCommands } from './window-commands.ts'
import { Windows } from './windows.ts'

/** Opens the data folder, and joins its fleet to the window, the tray and the menus. */
export async function startApp(dataDir: string): Promise<void> {
  const core = await withWaysOn(dataDir, () =>
    openCore({
      dataDir,
      owner: 'app',
      spawnWorker: builtWorker(),
      log: (text) => log.info(`engine: ${text.trimEnd()}`),
      onEngineChange: () => state.engineChanged(),
      onLibraryChange: () => state.modelsChanged(),
    }),
  )
  const { fleet } = core
  const guard = new QuitGuard(fleet)
  const storeWatch = watchStore(core.store.health, guard, dataDir)
  const windows = new Windows(core.store, () => guard.quitting)
  const state: AppStatePublisher = new AppStatePublisher(core)
  state.subscribe((push) => windows.broadcast(push))
  followPower(fleet, state)
  const presence = startPresence(core, state, windows, dataDir)

  serveCommands(
    {
      'app.sync': (_command, viewer) => viewer.sync(state.whole(viewer.role)),
      'fleet.pause': ({ paused }) => state.setPaused(paused),
      'vision.status': () => fleet.reader.status(core.settings.read().settings, []),
      'sandbox.status': () => sandboxStatus(),
      ...sessionCommands(core, windows, state),
      ...reviewCommands(core),
      ...attachmentCommands(core, windows),
      ...projectCommands(core),
      ...limitCommands(core, windows),
      ...apiCommands(core, windows),
      ...reminderCommands(core),
      ...briefingCommands(core),
      ...ruleCommands(core, state, dataDir),
      ...hookCommands(core, state, windows, dataDir),
      ...worktreeCommands(fleet),
      ...mcpCommands(core, windows, dataDir),
      ...windowCommands(core, windows),
      ...modelCommands(core, state),
      ...systemCommands(core),
      ...helpCommands(core),
      ...missingCommands(core, state),
      ...storeWatch.commands,
    },
    (sender) => windows.viewerOf(sender),
    (error) => core.store.health.explain(error),
  )
  fleet.subscribe((push) => windows.broadcast(push))
  const unwatch = core.settings.watch(() => state.settingsChanged())
  const endLibrary = startLibrary(core, state)

  app.on('browser-window-focus', () => state.settingsChanged())
  app.on('second-instance', () => windows.reveal())
  app.on('activate', () => windows.reveal())
  // Having a listener is what keeps the app running with no window.
  app.on('window-all-closed', () => undefined)
  let closing = false
  // The windows have closed by now, so their last drafts are saved.
  app.on('will-quit', (event) => {
    // A second Quit must not cut the first one's tidying short.
    event.preventDefault()
    if (closing) return
    closing = true
    presence.close()
    unwatch()
    endLibrary()
    core
      .close()
      .catch((error: unknown) => log.error(error))
      .then(storeWatch.afterClose)
      .finally(() => app.exit(0))
  })

  fleet.startQueued()
  const busy = (): boolean =>
    presence.busy() ||
    state.settings.api ||
    fleet.sessions().some(({ log }) => log.state.reminders.length > 0)
  const trayFound = stayReachable({ windows, guard, busy, renewIcon: presence.renewIcon })
  if (!startedAtLogin() || !(await trayFound)) windows.reveal()
}
