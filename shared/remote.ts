const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/

/** The host that a conversation is sent to, or null when it stays on this machine. */
export function remoteHost(endpoint: string | null): string | null {
  if (endpoint === null) return null
  const host = URL.parse(endpoint)?.hostname ?? endpoint
  return LOOPBACK.test(host) ? null : host
}
