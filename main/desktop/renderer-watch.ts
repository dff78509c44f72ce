/** Brings a window back after its page has crashed or hung. No task depends on a page. */
import { dialog, type MessageBoxOptions } from 'electron'
import log from 'electron-log/main'
import type { Viewer } from './viewer.ts'

/** Crashes that come closer together than this are taken to have one cause. */
const STREAK_MS = 5 * 60_000
const MAX_RELOADS = 2
const SAFE = 'Your tasks keep running, and your sessions and drafts are saved.'

export function watchRenderer(viewer: Viewer): void {
  const { window } = viewer
  const { webContents } = window
  let streak = 0
  let lastCrash = Number.NEGATIVE_INFINITY
  let question: AbortController | null = null
  let killed = false

  /** Null when the question has lapsed. The last button is Esc's. */
  async function ask(message: string, detail: string, buttons: string[]): Promise<string | null> {
    question?.abort()
    const own = new AbortController()
    question = own
    const options: MessageBoxOptions = { type: 'warning', message, detail, buttons, noLink: true }
    const { response } = await viewer.withDialog((parent) =>
      dialog.showMessageBox(parent, { ...options, cancelId: buttons.length - 1, signal: own.signal }),
    )
    if (question === own) question = null
    return own.signal.aborted || viewer.gone ? null : (buttons[response] ?? null)
  }

  function reload(what: string): void {
    // The session that was open is the likeliest cause.
    const withoutSession = streak > 1 && viewer.role.kind === 'main'
    const rest = withoutSession ? 'again, so no session was reopened' : 'and was reloaded'
    viewer.afterReload({ notice: `This window ${what} ${rest}. Tasks run on.`, withoutSession })
    // Chromium is still clearing up after the old process, and a load in the middle of that ends the whole app.
    setImmediate(() => viewer.gone || webContents.reload())
  }

  async function offerReload(reason: string): Promise<void> {
    window.show()
    const cause = reason === 'oom' ? 'It ran out of memory.' : `Its process ended (${reason}).`
    const detail = `${cause} ${SAFE} Help ▸ Export Diagnostics saves a file for a report.`
    const answer = await ask('This window keeps crashing.', detail, ['Reload', 'Close Window'])
    if (answer === 'Reload') reload('crashed')
    else if (answer !== null) window.close()
  }

  async function offerKill(): Promise<void> {
    if ((await ask('This window is not responding.', SAFE, ['Reload', 'Wait'])) !== 'Reload') return
    killed = true
    webContents.forcefullyCrashRenderer()
  }

  webContents.on('render-process-gone', (_event, { reason }) => {
    const hung = killed
    killed = false
    question?.abort()
    if (reason === 'clean-exit' || viewer.gone) return
    log.error(`The renderer ended: ${reason}`)
    streak = performance.now() - lastCrash < STREAK_MS ? streak + 1 : 1
    lastCrash = performance.now()
    if (hung || streak <= MAX_RELOADS) reload(hung ? 'hung' : 'crashed')
    else void offerReload(reason)
  })
  webContents.on('unresponsive', () => {
    if (question !== null) return
    log.warn('The renderer is not responding')
    void offerKill()
  })
  webContents.on('responsive', () => webContents.isCrashed() || question?.abort())
}
