import { setFlagsFromString } from 'node:v8'
import { app } from 'electron'

const FLAG = '--optimize-for-size'

/**
 * Has V8 keep its heaps small, in this process and in the windows'. By default a burst of work, such as reading
 * the sessions, leaves each with tens of megabytes of empty room. The model runs elsewhere, and is not slowed.
 */
export function keepHeapsSmall(): void {
  setFlagsFromString(FLAG)
  if (!app.commandLine.hasSwitch('js-flags')) app.commandLine.appendSwitch('js-flags', FLAG)
}
