import { basename, relative } from 'node:path'

const SECRET_FILES = [
  /^\.env([.-].+)?$|\.env$|^\.envrc$/,
  /\.(pem|key|p12|pfx|p8|jks|keystore|ppk|kdbx)$/,
  /^id_(rsa|dsa|ecdsa|ed25519)(_\w+)?$/,
  /^[._]netrc$|^\.(npmrc|pypirc|pgpass|git-credentials|htpasswd)$/,
  /^credentials(\.json)?$|^secrets?\.(json|ya?ml|toml)$/,
]
const HARMLESS_FILE = /[.-](example|sample|template|dist|pub)$/
const SECRET_FOLDERS = new Set(['.ssh', '.gnupg', '.aws', '.kube'])

/** Judged by name alone. Folders above `base` do not count, so a project may live anywhere. */
export function isSecret(base: string, path: string): boolean {
  const name = normalName(basename(path))
  if (HARMLESS_FILE.test(name)) return false
  return (
    SECRET_FILES.some((file) => file.test(name)) || segments(base, path).some((s) => SECRET_FOLDERS.has(s))
  )
}

/** The names on the way from `base` to the path, as they are compared. */
export function segments(base: string, path: string): string[] {
  return relative(base, path).split(/[\\/]/).map(normalName)
}

/** macOS and Windows ignore case, and Windows also trailing dots, spaces and stream names. */
function normalName(name: string): string {
  return name.toLowerCase().replace(/(:.*|[. ]+)$/, '')
}
