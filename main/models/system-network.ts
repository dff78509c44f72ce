import http from 'node:http'
import tls from 'node:tls'
import { FlotillaError } from '../../shared/errors.ts'
import { hubUrl } from './hub.ts'

type ProxyResolver = (url: string) => Promise<string>

let certificatesAdded = false
let resolveProxy: ProxyResolver | null = null
let users = 0
let restore = (): void => {}

/** The app can ask Chromium for the proxy of the system's settings. The command line has only the variables. */
export function followSystemProxy(resolver: ProxyResolver | null): void {
  resolveProxy = resolver
}

/**
 * Gives Node's `fetch` the system's certificates and proxy; by itself it uses neither.
 * The proxy is taken away again when the last user is done, since it applies to the whole process.
 */
export async function withSystemNetwork<Value>(work: () => Promise<Value>): Promise<Value> {
  // The answer is a list, such as "PROXY host:3128; DIRECT".
  const answer = await resolveProxy?.(hubUrl('').href).catch(() => '')
  const [, kind, host] = /^(PROXY|HTTPS) ([^\s;]+)/.exec(answer ?? '') ?? []
  if (users === 0) restore = adopt(host && `${kind === 'HTTPS' ? 'https' : 'http'}://${host}`)
  users += 1
  try {
    return await work()
  } finally {
    users -= 1
    if (users === 0) restore()
  }
}

function adopt(systemProxy: string | undefined): () => void {
  if (!certificatesAdded) {
    certificatesAdded = true
    try {
      tls.setDefaultCACertificates([...tls.getCACertificates('default'), ...tls.getCACertificates('system')])
    } catch {
      // A system store that cannot be read leaves Node's own certificates in force.
    }
  }
  const variable = (name: string): string | undefined => process.env[name.toLowerCase()] || process.env[name]
  const proxy = (name: string): string | undefined => {
    const address = variable(name)
      ?.trim()
      .replace(/^(?!\w+:\/\/)(?=.)/, 'http://')
    if (!address || /^socks/i.test(address)) return systemProxy
    if (/^https?:$/.test(URL.parse(address)?.protocol ?? '')) return address
    // Node's own error would quote the address, with its password.
    throw new FlotillaError(
      'download',
      `${name} is not a proxy's address, such as http://host:3128. Correct it.`,
    )
  }
  const exempt = variable('NO_PROXY')
  if (exempt === '*') return () => {}
  const proxies = { HTTP_PROXY: proxy('HTTP_PROXY'), HTTPS_PROXY: proxy('HTTPS_PROXY') }
  if (!(proxies.HTTP_PROXY || proxies.HTTPS_PROXY)) return () => {}
  const NO_PROXY = [exempt, 'localhost', '127.0.0.1', '[::1]'].filter(Boolean).join()
  return http.setGlobalProxyFromEnv({ ...proxies, NO_PROXY })
}
