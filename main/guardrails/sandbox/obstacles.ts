/** Tells from a command's words and output what the sandbox kept from it. The system itself says nothing. */
import { basename } from 'node:path'
import type { Ending, Finding } from '../../workspace/commands/enclosure.ts'
import type { Plan } from './plan.ts'

const NOT_STARTED = /^(bwrap|nsenter|sandbox-exec): /
const NO_NETWORK =
  /\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|network is unreachable|could(n't| not) resolve (host|proxy)|unable to resolve host|(failure in|failed) name resolution|name or service not known|nodename nor servname|dial (tcp|udp).*lookup|UnknownHostException|dns error|No matching distribution found|connect EPERM/i
const NO_SERVER = /\bECONNREFUSED\b|connection refused|(couldn't|could not|failed to|cannot) connect to/i
const GIT_SETTINGS =
  /could not (write|lock) config file|\.git\/(config|hooks)\b.*(read-only|busy|not permitted)/i
const NO_WRITE = /\b(EROFS|EBUSY)\b|read-only file system|device or resource busy/i
const NO_WRITE_ON_MAC = /\bEPERM\b|operation not permitted/i
const NO_KEYS =
  /(?<!\w)\.(ssh|gnupg|aws|kube|docker|netrc|npmrc|config)\b.*(no such file|not permitted|denied)|permission denied \(publickey|gpg failed to sign|connection to your authentication agent|docker\.sock|cannot open display|missing x server|failed to connect to (the )?bus/i

const TEXTS = {
  start: 'The sandbox could not start this command.',
  network: 'The sandbox has no network.',
  loopback: 'The sandbox reaches only servers that were started in it.',
  git: "The sandbox keeps git's config and hooks read-only.",
  write: 'The sandbox allows writing only in the project and $TMPDIR, and not in .flotilla or secret files.',
  secret: "The sandbox hides the user's keys, desktop and services.",
}

export function findObstacle(
  { command, output, failed }: Ending,
  plan: Pick<Plan, 'network' | 'secrets' | 'withheld'>,
  platform: NodeJS.Platform,
): Finding | null {
  const found = (obstacle: keyof typeof TEXTS): Finding => ({ obstacle, text: TEXTS[obstacle] })
  // In `npm install | tail` and `a; b`, the exit code says nothing of the part that matters.
  const doubtful = failed || /[|;\n]/.test(command.trim())
  if (failed && NOT_STARTED.test(output)) return found('start')
  if (doubtful) {
    if (!plan.network && NO_NETWORK.test(output)) return found('network')
    if (GIT_SETTINGS.test(output)) return found('git')
    if (NO_KEYS.test(output)) return found('secret')
    if ((platform === 'darwin' ? NO_WRITE_ON_MAC : NO_WRITE).test(output)) return found('write')
    if (!plan.network && platform === 'linux' && NO_SERVER.test(output)) return found('loopback')
  }
  // A hidden file reads as empty, so a command that names it can be misled without failing.
  const words = new Set(`${command} ${failed ? output : ''}`.match(/[\w.-]*[\w-]/g))
  const names = [...plan.secrets.map((file) => basename(file)), ...plan.withheld]
  const named = [...new Set(names)].filter((name) => words.has(name))
  return named.length > 0 ? { obstacle: 'secret', text: `The sandbox hides ${named.join(', ')}.` } : null
}
