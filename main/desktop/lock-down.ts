/** Takes from Chromium all that the app does not need: other pages, permissions and the network. */

import { app, type Session, session, type WebContents } from 'electron'
import { WorkQueue } from '../base/work-queue.ts'
import { DEV_SERVER, PAGE_URL, servePage } from './page.ts'

const ELSEWHERE = ['http://*/*', 'https://*/*', 'ws://*/*', 'wss://*/*', 'file:///*']

/** Call it before the app is ready, so that it holds for every session and page from their start. */
export function lockDown(): void {
  // Following the system's proxy settings can mean searching the network for a script.
  app.commandLine.appendSwitch('no-proxy-server')
  app.on('session-created', lockSession)
  app.on('web-contents-created', (_event, contents) => lockContents(contents))
  servePage()
}

const lookUps = new WorkQueue()

/** The proxy that the system's settings name for `url`. Chromium follows them only for the length of this call. */
export function systemProxyFor(url: string): Promise<string> {
  return lookUps.run(async () => {
    const asker = session.fromPartition('proxy')
    await asker.setProxy({ mode: 'system' })
    return asker.resolveProxy(url).finally(() => asker.setProxy({ mode: 'direct' }))
  })
}

function lockSession(created: Session): void {
  created.setPermissionRequestHandler((_contents, _permission, respond) => respond(false))
  created.setPermissionCheckHandler(() => false)
  created.on('will-download', (event) => event.preventDefault())
  // macOS checks spelling itself. Elsewhere a session downloads a dictionary, even with checking turned off.
  if (process.platform !== 'darwin') created.setSpellCheckerLanguages([])
  if (!DEV_SERVER)
    created.webRequest.onBeforeRequest({ urls: ELSEWHERE }, (_request, respond) => respond({ cancel: true }))
}

function lockContents(contents: WebContents): void {
  contents.setWindowOpenHandler(() => ({ action: 'deny' }))
  contents.on('will-attach-webview', (event) => event.preventDefault())
  contents.on('will-frame-navigate', (event) => {
    // The page may reload itself.
    if (!event.isMainFrame || event.url !== PAGE_URL) event.preventDefault()
  })
}
