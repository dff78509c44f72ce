import { powerMonitor } from 'electron'
import type { Fleet } from '../fleet/fleet.ts'
import type { AppStatePublisher } from './app-state.ts'

const ASK_MS = 15_000

/** Tells the fleet when to save the battery. */
export function followPower(fleet: Fleet, state: AppStatePublisher): void {
  let timer: NodeJS.Timeout | undefined
  function follow(): void {
    const wanted = state.settings.pause_on_battery
    fleet.saveBattery(wanted && powerMonitor.isOnBatteryPower())
    clearTimeout(timer)
    // Electron reports the plug being pulled on macOS alone. It matters only to a task.
    if (wanted && fleet.working && process.platform !== 'darwin') timer = setTimeout(follow, ASK_MS).unref()
  }
  powerMonitor.on('on-battery', follow)
  powerMonitor.on('on-ac', follow)
  powerMonitor.on('resume', follow)
  // Timers stand still while the machine sleeps.
  powerMonitor.on('resume', () => fleet.redraw())
  state.subscribe(follow)
  fleet.subscribe((push) => {
    if (push.type === 'event' && (push.event.type === 'task-started' || push.event.type === 'task-ended'))
      follow()
  })
  follow()
}
