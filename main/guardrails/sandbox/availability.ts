/** Finds out whether the system's sandbox works, by running a command in it. */
import { existsSync, readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import { messageOf } from '../../../shared/errors.ts'
import { type Confinement, NO_SANDBOX, type SandboxStatus } from '../../../shared/sandbox.ts'
import type { Mode } from '../../../shared/settings.ts'
import { bubblewrap } from './bubblewrap.ts'
import type { Driver } from './driver.ts'
import { openRoom } from './keeper.ts'
import { seatbelt } from './seatbelt.ts'
import { viewOf } from './view.ts'

type Unavailable = Extract<SandboxStatus, { available: false }>
export type Availability = { available: true; driver: Driver } | Unavailable

/** Not PATH, which can name a folder that commands write in. */
const SYSTEM_FOLDERS = ['/usr/bin', '/bin', '/usr/local/bin', '/run/current-system/sw/bin']
const TRIAL_MS = 10_000
/** A failure is soon tried again, so that a remedy works with no restart. */
const RETRY_MS = 3000

let known: { bwrap: string | undefined; answer: Promise<Availability> } | null = null

export function availability(): Promise<Availability> {
  const bwrap = process.env.FLOTILLA_BWRAP || undefined
  if (known !== null && known.bwrap === bwrap) return known.answer
  const answer = tryOut(bwrap)
  known = { bwrap, answer }
  void answer.then(({ available }) => available || setTimeout(forgetAvailability, RETRY_MS).unref())
  return answer
}

export function forgetAvailability(): void {
  known = null
}

export async function sandboxStatus(): Promise<SandboxStatus> {
  const found = await availability()
  return found.available ? { available: true } : found
}

/** Where a command would run. Being approved changes nothing: only `requested` takes it outside. */
export async function confinement(mode: Mode, requested = false): Promise<Confinement> {
  if (mode === 'unrestricted') return { on: false, cause: 'mode', why: 'Unrestricted mode uses no sandbox.' }
  const found = await availability()
  if (!found.available)
    return { on: false, cause: 'unavailable', why: `${NO_SANDBOX} ${found.reason} ${found.remedy}` }
  if (!requested) return { on: true }
  return {
    on: false,
    cause: 'requested',
    why: 'The agent asked to run it outside the sandbox, where it can do all that you can.',
  }
}

async function tryOut(chosen: string | undefined): Promise<Availability> {
  const found = findDriver(chosen)
  if (!found.available) return found
  try {
    await runTrial(found.driver)
    return found
  } catch (error) {
    return explainRefusal(messageOf(error), systemFacts())
  }
}

function findDriver(chosen: string | undefined): Availability {
  if (process.platform === 'darwin') return { available: true, driver: seatbelt('/usr/bin/sandbox-exec') }
  if (process.platform !== 'linux')
    return unavailable('This system offers none that Flotilla can use.', 'Flotilla has one under WSL 2.')
  const program = (name: string): string | undefined =>
    SYSTEM_FOLDERS.map((folder) => join(folder, name)).find((file) => existsSync(file))
  const [bwrap, nsenter] = [chosen ?? program('bwrap'), program('nsenter')]
  if (!bwrap) return unavailable('Bubblewrap is not installed.', 'Install the bubblewrap package.')
  if (!existsSync(bwrap))
    return unavailable(`FLOTILLA_BWRAP names ${bwrap}, which does not exist.`, 'Correct or unset it.')
  if (!nsenter) return unavailable('nsenter is not installed.', 'Install the util-linux package.')
  return { available: true, driver: bubblewrap(bwrap, nsenter) }
}

async function runTrial(driver: Driver): Promise<void> {
  const room = await openRoom(driver, tmpdir())
  try {
    const view = await viewOf(await driver.wishes(room))
    const words = await driver.wrap({ view, network: false, env: {} }, room, '/', join(room.folder, 'trial'))
    const [program = '', ...args] = [...words, '/bin/sh', '-c', ': > "$0/trial"', room.tmpInside]
    const result = await execa(program, args, { reject: false, timeout: TRIAL_MS, stdin: 'ignore' })
    if (result.failed)
      throw new Error(result.stderr || `its trial ended with ${result.signal ?? result.exitCode}`)
  } finally {
    await room.close()
  }
}

export interface SystemFacts {
  platform: NodeJS.Platform
  appArmor: boolean
  namespacesOff: boolean
  container: boolean
}

function systemFacts(): SystemFacts {
  const setting = (name: string): string | null => {
    try {
      return readFileSync(join('/proc/sys', name), 'utf8').trim()
    } catch {
      return null
    }
  }
  return {
    platform: process.platform,
    appArmor: setting('kernel/apparmor_restrict_unprivileged_userns') === '1',
    namespacesOff: ['kernel/unprivileged_userns_clone', 'user/max_user_namespaces']
      .map(setting)
      .includes('0'),
    container: ['/.dockerenv', '/run/.containerenv', '/.flatpak-info'].some((file) => existsSync(file)),
  }
}

export function explainRefusal(complaint: string, facts: SystemFacts): Unavailable {
  const said = `(${complaint.trim().split('\n', 1)[0]?.slice(0, 200).replace(/\.$/, '')})`
  if (facts.platform === 'darwin')
    return unavailable(`macOS refused it ${said}.`, 'Start Flotilla outside any other sandbox.')
  if (facts.container)
    return unavailable(
      `The container that Flotilla runs in blocks it ${said}.`,
      'Let the container create user namespaces and mount /proc, or run Flotilla outside it.',
    )
  if (facts.appArmor)
    return unavailable(
      `AppArmor blocks it ${said}.`,
      'Give /usr/bin/bwrap an AppArmor profile that allows userns, as the manual shows under Safety.',
    )
  if (facts.namespacesOff)
    return unavailable(
      `User namespaces are turned off ${said}.`,
      'Turn them on with sysctl: user.max_user_namespaces and kernel.unprivileged_userns_clone must not be 0.',
    )
  return unavailable(`The system blocks it ${said}.`, 'Allow bubblewrap to create user namespaces.')
}

function unavailable(reason: string, remedy: string): Unavailable {
  return { available: false, reason, remedy }
}
