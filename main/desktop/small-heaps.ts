import { setFlagsFromString } from 'node:v8'
import { app } from 'electron'

/**
 * Has V8 keep its heaps small, in this process and in the windows'. By default a burst of work, such as reading
 * the sessions, leaves each with tens of megabytes of empty room. The model runs elsewhere, and is not slowed.
 */
export function keepHeapsSmall(): void {
  setFlagsFromString('--optimize-for-size')
  // That flag can freeze a window for good. Its compilers then fill Chromium's few worker threads, each waiting
  // for the page to collect garbage, while the page waits for a free worker to fetch a font.
  if (!app.commandLine.hasSwitch('js-flags'))
    app.commandLine.appendSwitch('js-flags', '--max-semi-space-size=8')
}
