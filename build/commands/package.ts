import { relative } from 'node:path'
import { buildPackage } from '../package/builder.ts'
import { PACKAGE_OUTPUT, unpackedFolder } from '../package/layout.ts'
import { prepareSigning, verifySigning } from '../package/signing.ts'
import { serverForPackage } from '../package/vision-server.ts'
import { ensureElectron } from '../setup/electron.ts'
import { callerFolder } from '../setup/paths.ts'
import { say } from '../setup/process.ts'

export async function run(args: string[]): Promise<number> {
  if (args.some((arg) => arg !== '--dir' && arg !== '--no-server')) {
    say('Usage: npm run package [-- --dir --no-server]')
    return 2
  }
  const signing = prepareSigning(process.platform, process.env)
  const runtime = await ensureElectron({ preferOfficial: true })
  if (!runtime.official)
    say("Installers need Electron's own runtime and helper downloads: making only the app's folder")
  const installers = runtime.official && !args.includes('--dir')
  const server = args.includes('--no-server') ? null : await serverForPackage(installers)
  await buildPackage(runtime, installers ? 'installers' : 'folder', server, signing.config)
  if (signing.signed) await verifySigning(signing)
  say(signing.signed ? `Signed${signing.notarised ? ', notarised' : ''} and verified` : 'Not signed')
  say(`Packaged into ${relative(callerFolder, installers ? PACKAGE_OUTPUT : unpackedFolder(PACKAGE_OUTPUT))}`)
  return 0
}
