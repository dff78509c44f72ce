import type { Core } from '../core.ts'
import { Attention } from '../fleet/attention.ts'
import { installAppMenu } from './app-menu.ts'
import type { AppStatePublisher } from './app-state.ts'
import { startBadge } from './badge.ts'
import type { ControlState, Controls } from './fleet-controls.ts'
import { helpMenu } from './help.ts'
import { KeepAwake } from './keep-awake.ts'
import { LoginItem } from './login-item.ts'
import { Notifier } from './notifier.ts'
import { QuickShortcut } from './quick-shortcut.ts'
import { FleetTray } from './tray.ts'
import type { Windows } from './windows.ts'

export interface Presence {
  /** Whether any session has a task or a job running. */
  busy(): boolean
  renewIcon(): void
  /** Ends the notifications, whose clicks nothing would answer any more. */
  close(): void
}

/** Keeps all that the app is outside its windows in step with the fleet and the settings. */
export function startPresence(
  core: Core,
  state: AppStatePublisher,
  windows: Windows,
  dataDir: string,
): Presence {
  const { fleet, engines, store } = core
  const controls: Controls = {
    openQuick: () => windows.openQuick(),
    setPaused: (paused) => state.setPaused(paused),
    unload: () => engines.unload(),
  }
  const controlState = (): ControlState => ({
    paused: fleet.paused,
    canUnload: engines.inMemory().some(({ loaded }) => loaded?.busySlots === 0),
  })
  const updateMenu = installAppMenu((action) => windows.act(action), controls, helpMenu(core))
  const tray = new FleetTray(windows, controls)
  const setBadge = startBadge()
  const notifier = new Notifier((session) => windows.revealSession(session))
  // A hook's word belongs to no mark, so none withdraws it.
  const hookNotifier = new Notifier((session) => windows.revealSession(session))
  const shortcut = new QuickShortcut(controls.openQuick, (error) => state.setShortcutError(error))
  const loginItem = new LoginItem(store, dataDir)
  const awake = new KeepAwake()
  const attention = new Attention(fleet, followAttention, (notice) => {
    if (state.settings.notifications) notifier.show(notice)
  })

  function followAttention(): void {
    const { summary } = attention
    tray.update(summary, controlState())
    setBadge(summary.badge)
    notifier.follow(summary)
  }
  function followWork(): void {
    awake.set(state.settings.keep_awake && fleet.advancing)
  }
  function followState(): void {
    updateMenu(controlState())
    tray.update(attention.summary, controlState())
    followWork()
    shortcut.set(state.settings.quick_shortcut)
    // A file that cannot be read gives the default, which is no reason to remove the entry.
    if (state.settingsError === null) loginItem.set(state.settings.start_at_login)
  }

  const unsubscribe = [
    state.subscribe(followState),
    fleet.apiCalls.onChange(followWork),
    fleet.subscribe((push) => {
      if (push.type !== 'event' || push.event.type !== 'hook-acted' || push.event.action !== 'notify') return
      const session = fleet.find(push.session)
      if (!session || session.shown || !state.settings.notifications) return
      const { title } = session.log.state
      hookNotifier.show({ session: session.id, mark: 'needs-you', title, detail: null }, push.event.message)
    }),
    fleet.subscribe((push) => {
      const task = push.type === 'event' && ['task-started', 'task-ended'].includes(push.event.type)
      if (task || push.type === 'row') followWork()
    }),
  ]
  followAttention()
  followState()
  return {
    busy: () => attention.summary.busy > 0,
    renewIcon() {
      tray.remove()
      followAttention()
    },
    close() {
      for (const end of unsubscribe) end()
      attention.close()
      notifier.close()
      hookNotifier.close()
    },
  }
}
