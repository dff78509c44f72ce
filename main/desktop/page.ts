/** The one page that windows show, served under a scheme of its own: a `file:` page could read any file. */
import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { app, protocol, type WebFrameMain } from 'electron'

const SCHEME = 'flotilla'
const ORIGIN = `${SCHEME}://app`
const FOLDER = join(import.meta.dirname, '..', 'renderer')
/** All that the build emits. No path of this shape leaves the folder. */
const BUILT_FILE = /^\/(assets\/)?[\w-][\w.-]*$/
const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
}
const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'X-Content-Type-Options': 'nosniff',
  // The policy does not cover a look-up of the host in a link.
  'X-DNS-Prefetch-Control': 'off',
}

/** `npm run dev` serves the page from here, with no policy, since it injects scripts and opens a socket. */
export const DEV_SERVER: string | undefined = app.isPackaged ? undefined : process.env.ELECTRON_RENDERER_URL
export const PAGE_URL: string = new URL(DEV_SERVER ?? `${ORIGIN}/index.html`).href

/** Call it before the app is ready. */
export function servePage(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ])
  app.once('ready', () => protocol.handle(SCHEME, ({ url }) => respond(url)))
}

/** Whether it is a window's top frame, and shows the page. */
export function isPage(frame: WebFrameMain | null): boolean {
  return frame?.parent === null && frame.url.split('#')[0] === PAGE_URL
}

async function respond(url: string): Promise<Response> {
  const path = url.startsWith(ORIGIN) ? url.slice(ORIGIN.length) : ''
  const type = BUILT_FILE.test(path) && TYPES[extname(path)]
  const body = type && (await readFile(join(FOLDER, path)).catch(() => null))
  if (!type || !body) return new Response(null, { status: 404, headers: HEADERS })
  return new Response(body, { headers: { ...HEADERS, 'Content-Type': type } })
}
