/** The Help menu. It needs no page, so it works when a window does not. */

import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { app, dialog, type MenuItemConstructorOptions, shell } from 'electron'
import log from 'electron-log/main'
import { z } from 'zod'
import type { CommandType } from '../../shared/commands.ts'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import type { Core } from '../core.ts'
import { diagnosticsOf } from '../diagnostics/report.ts'
import { writeAtomic } from '../workspace/atomic-write.ts'
import { awakeFor } from './awake-for.ts'
import { openPath } from './files.ts'
import type { Handlers } from './ipc.ts'

/** A driver that hangs is one of the things that a report is made for. */
const GPU_WAIT_MS = 2_000

const gpuInfoSchema = z.object({
  gpuDevice: z.array(
    z.object({
      vendorId: z.number(),
      deviceId: z.number(),
      active: z.boolean().optional(),
      driverVendor: z.string().optional(),
      driverVersion: z.string().optional(),
    }),
  ),
})

export function helpMenu(core: Core): MenuItemConstructorOptions {
  const item = (id: string, label: string, run: () => Promise<void>): MenuItemConstructorOptions => ({
    id,
    label,
    click: () =>
      void run().catch((error) => dialog.showMessageBox({ type: 'error', message: messageOf(error) })),
  })
  const about: MenuItemConstructorOptions[] = [
    { type: 'separator' },
    { label: 'About Flotilla', click: showAbout },
  ]
  return {
    role: 'help',
    submenu: [
      item('diagnostics', 'Export Diagnostics…', () => exportDiagnostics(core)),
      item('open-logs', 'Open Logs Folder', () => openFolder(core, 'logs')),
      item('open-data', 'Open Data Folder', () => openFolder(core, 'data')),
      // On macOS it is in the app's own menu.
      ...(process.platform === 'darwin' ? [] : about),
    ],
  }
}

export function helpCommands(core: Core): Pick<Handlers, Extract<CommandType, `help.${string}`>> {
  return {
    'help.export-diagnostics': () => exportDiagnostics(core),
    'help.open': ({ folder }) => openFolder(core, folder),
    'help.about': showAbout,
    'help.log-fault': ({ name, message, stack }) =>
      log.error('The page failed:', Object.assign(new Error(message), { name, stack })),
  }
}

function showAbout(): void {
  app.setAboutPanelOptions({
    applicationName: 'Flotilla',
    applicationVersion: app.getVersion(),
    copyright: 'MIT licence',
  })
  app.showAboutPanel()
}

async function exportDiagnostics(core: Core): Promise<void> {
  const day = new Date().toISOString().slice(0, 10)
  const { canceled, filePath } = await awakeFor(
    dialog.showSaveDialog({
      title: 'Export diagnostics',
      message: 'The file holds no conversation and no key.',
      defaultPath: join(app.getPath('downloads'), `flotilla-diagnostics-${day}.json`),
      filters: [{ name: 'JSON', extensions: ['json'] }],
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    }),
  )
  if (canceled) return
  const report = await diagnosticsOf(core, await graphics())
  await writeAtomic(filePath, `${JSON.stringify(report, null, 2)}\n`).catch((cause: unknown) => {
    const message = `The diagnostics were not saved: ${messageOf(cause).replace(/\.$/, '')}. Choose another folder.`
    throw new FlotillaError('input', message, { cause })
  })
  shell.showItemInFolder(filePath)
}

async function graphics(): Promise<object> {
  const info = await Promise.race([app.getGPUInfo('basic').catch(() => null), setTimeout(GPU_WAIT_MS)])
  return { devices: gpuInfoSchema.safeParse(info).data?.gpuDevice ?? [], features: app.getGPUFeatureStatus() }
}

async function openFolder({ fleet }: Core, folder: 'data' | 'logs'): Promise<void> {
  const path = folder === 'data' ? fleet.host.dataDir : join(fleet.host.dataDir, 'logs')
  // There is none until something has been logged.
  await mkdir(path, { recursive: true, mode: 0o700 })
  await openPath(path)
}
