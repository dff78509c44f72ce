import type { Allowances } from '../../../shared/sandbox.ts'
import type { Environment } from '../../workspace/commands/environment.ts'

/** Ways to the user's desktop, agents and daemons. */
const DOOR =
  /^(SSH_.*|GPG_.*|DBUS_.*|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|SESSION_MANAGER|DOCKER_HOST|CONTAINER_HOST|TMUX|.*ASKPASS.*|VSCODE_.*)$/
const SECRET_NAME =
  /(^|_)(KEY|PASS|PWD|PAT|AUTH|COOKIE|DSN|WEBHOOK)S?(_|$)|(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY)S?(_|$)|^(OP|BW)_SESSION/i
const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:[^/\s@]+@/
const PROXY = /^(https?|all|ftp)_proxy$/i
/** Git stops if one of a numbered set is missing. */
const GIT_SETTING = /^GIT_CONFIG_(KEY|VALUE)_\d+$/

/** With no network, these tools would retry for a minute or more. */
const OFFLINE = {
  npm_config_fetch_retries: '0',
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  PIP_RETRIES: '0',
  CARGO_NET_RETRY: '0',
}

/** Both speak of an update at times, and would write down that they did. */
const NO_UPDATE_CHECKS = { npm_config_update_notifier: 'false', PIP_DISABLE_PIP_VERSION_CHECK: '1' }

export interface Variables {
  env: Environment
  /** The names of the secrets that were left out. */
  withheld: string[]
}

export function sandboxVariables(
  given: Environment,
  { network, secrets }: Allowances,
  tmp: string,
): Variables {
  const usable = Object.entries(given).filter(([name]) => !DOOR.test(name) && (network || !PROXY.test(name)))
  const withheld = secrets
    ? []
    : usable.filter(([name, value]) => isSecret(name, value)).map(([name]) => name)
  const kept = Object.fromEntries(usable.filter(([name]) => !withheld.includes(name)))
  return {
    env: { ...kept, ...NO_UPDATE_CHECKS, ...(!network && OFFLINE), TMPDIR: tmp, TMP: tmp, TEMP: tmp },
    withheld,
  }
}

function isSecret(name: string, value = ''): boolean {
  if (GIT_SETTING.test(name) || PROXY.test(name)) return false
  return SECRET_NAME.test(name) || URL_WITH_PASSWORD.test(value)
}
