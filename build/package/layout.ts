import { join } from 'node:path'
import { root } from '../setup/paths.ts'

export interface PackagedApp {
  folder: string
  executable: string
  launcher: string
  resources: string
}

export const PACKAGE_OUTPUT = join(root, 'dist')

/** A folder apart, so that one without GPU binaries is never taken for a release. */
export const TEST_PACKAGE_OUTPUT = join(PACKAGE_OUTPUT, 'test')

/** Where electron-builder leaves the unpacked app for this system. */
export function unpackedFolder(output: string): string {
  const arch = process.arch === 'x64' ? '' : `-${process.arch}`
  if (process.platform === 'darwin') return join(output, `mac${arch}`)
  return join(output, `${process.platform === 'win32' ? 'win' : 'linux'}${arch}-unpacked`)
}

/** The parts of an unpacked app. By default that is FLOTILLA_PACKAGED, or else the one that the tests build. */
export function packagedApp(
  folder: string = process.env.FLOTILLA_PACKAGED || unpackedFolder(TEST_PACKAGE_OUTPUT),
): PackagedApp {
  const within = (executable: string, launcher: string): PackagedApp => ({
    folder,
    executable: join(folder, executable),
    launcher: join(folder, launcher),
    resources: join(folder, launcher, '..', '..'),
  })
  if (process.platform === 'darwin') {
    return within('Flotilla.app/Contents/MacOS/Flotilla', 'Flotilla.app/Contents/Resources/bin/flotilla')
  }
  if (process.platform === 'win32') return within('Flotilla.exe', 'resources/bin/flotilla.cmd')
  return within('flotilla-desktop', 'resources/bin/flotilla')
}
