/** Signs and notarises a package where the environment holds credentials, and checks the result. */
import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Configuration } from 'electron-builder'
import { executable, firstExisting } from '../setup/paths.ts'
import { capture } from '../setup/process.ts'
import { PACKAGE_OUTPUT, packagedApp, unpackedFolder } from './layout.ts'

export interface Signing {
  signed: boolean
  notarised: boolean
  /** To lay over electron-builder.yml. */
  config: Configuration
}

/** The variables of each kind of credentials. electron-builder reads most of them itself. */
export const CREDENTIALS = {
  mac: ['CSC_LINK', 'CSC_KEY_PASSWORD'],
  notary: ['APPLE_ID', 'APPLE_APP_SPECIFIC_PASSWORD', 'APPLE_TEAM_ID'],
  windows: ['WIN_CSC_LINK', 'WIN_CSC_KEY_PASSWORD'],
  azure: [
    'AZURE_TENANT_ID',
    'AZURE_CLIENT_ID',
    'AZURE_CLIENT_SECRET',
    'AZURE_SIGNING_ENDPOINT',
    'AZURE_SIGNING_ACCOUNT',
    'AZURE_SIGNING_PROFILE',
    'AZURE_SIGNING_PUBLISHER',
  ],
} satisfies Record<string, string[]>

/**
 * Removes empty credentials from `env`. GitHub passes a secret that is not set as an empty variable, which
 * electron-builder takes for a certificate's path. A part of a set is an error, and never an unsigned release.
 */
export function prepareSigning(platform: NodeJS.Platform, env: NodeJS.ProcessEnv): Signing {
  for (const name of Object.values(CREDENTIALS).flat()) if (!env[name]?.trim()) delete env[name]
  const has = (names: string[]): boolean => {
    const missing = names.filter((name) => env[name] === undefined)
    if (missing.length > 0 && missing.length < names.length)
      throw new Error(`The credentials are not whole. Set ${missing.join(', ')} too, or none of them.`)
    return missing.length === 0
  }
  if (platform === 'darwin') {
    const [signed, notarised] = [has(CREDENTIALS.mac), has(CREDENTIALS.notary)]
    if (notarised && !signed)
      throw new Error(`Only a signed app can be notarised. Set ${CREDENTIALS.mac.join(', ')} too.`)
    return { signed, notarised, config: { forceCodeSigning: signed, mac: { notarize: notarised } } }
  }
  if (platform === 'win32' && has(CREDENTIALS.azure)) {
    const azureSignOptions = {
      endpoint: `${env.AZURE_SIGNING_ENDPOINT}`,
      codeSigningAccountName: `${env.AZURE_SIGNING_ACCOUNT}`,
      certificateProfileName: `${env.AZURE_SIGNING_PROFILE}`,
      publisherName: `${env.AZURE_SIGNING_PUBLISHER}`,
    }
    return { signed: true, notarised: false, config: { forceCodeSigning: true, win: { azureSignOptions } } }
  }
  const signed = platform === 'win32' && has(CREDENTIALS.windows)
  return { signed, notarised: false, config: { forceCodeSigning: signed } }
}

const CHECK_AUTHENTICODE = `
  $bad = Get-AuthenticodeSignature -LiteralPath $env:SIGNED_FILES.Split('|') | Where-Object Status -ne Valid
  if ($bad) { $bad | Format-List Path, Status, StatusMessage; exit 1 }`

/** Throws unless the system accepts the signatures of the app, its Node, its vision server and the installer. */
export async function verifySigning({ notarised }: Signing): Promise<void> {
  const app = packagedApp(unpackedFolder(PACKAGE_OUTPUT))
  const server = firstExisting([join(app.resources, 'llama-server', executable('llama-server'))])
  const programs = [
    app.executable,
    join(app.resources, 'node', executable('node')),
    ...(server ? [server] : []),
  ]
  if (process.platform === 'win32') {
    const installers = readdirSync(PACKAGE_OUTPUT).filter((name) => name.endsWith('.exe'))
    const SIGNED_FILES = [...programs, ...installers.map((name) => join(PACKAGE_OUTPUT, name))].join('|')
    // PowerShell 7's path would give this older PowerShell modules that it cannot load.
    const env = { ...process.env, SIGNED_FILES, PSModulePath: undefined }
    await capture('powershell', ['-NoProfile', '-Command', CHECK_AUTHENTICODE], { env })
    return
  }
  const bundle = dirname(dirname(app.resources))
  await capture('codesign', ['--verify', '--deep', '--strict', bundle])
  // An ad hoc signature is valid too, but has no certificate that Apple issued.
  await capture('codesign', ['--verify', '--strict', '-R=anchor apple generic', ...programs])
  if (!notarised) return
  await capture('xcrun', ['stapler', 'validate', bundle])
  await capture('spctl', ['--assess', '--type', 'execute', bundle])
}
