import type { CommandType } from '../../shared/commands.ts'
import type { Core } from '../core.ts'
import { bundleEntries } from '../extensions/bundles/entries.ts'
import { installBundle, previewBundle, removeBundle, switchBundle } from '../extensions/bundles/install.ts'
import { revokeTrust, trustedProjects } from '../extensions/trust.ts'
import { grantTrust, trustFileText, viewTrust } from '../extensions/trust-view.ts'
import { hookEntries } from '../fleet/hooks/entries.ts'
import type { AppStatePublisher } from './app-state.ts'
import { pick } from './files.ts'
import type { Handlers } from './ipc.ts'
import type { Windows } from './windows.ts'

type HookCommand = Extract<CommandType, `${'hooks' | 'bundles' | 'trust'}.${string}`>

export function hookCommands(
  { fleet, settings }: Core,
  state: AppStatePublisher,
  windows: Windows,
  dataDir: string,
): Pick<Handlers, HookCommand> {
  async function change(make: () => void | Promise<void>): Promise<void> {
    await make()
    state.settingsChanged()
    fleet.redraw()
    windows.broadcast({ type: 'extensions-changed' })
  }
  return {
    'hooks.list': ({ project }) =>
      hookEntries(dataDir, project, settings.read().settings.hooks, fleet.sessions()),
    'hooks.save': ({ hook, replaces }) => change(() => settings.saveHook(hook, replaces)),
    'hooks.remove': ({ id }) => change(() => settings.removeHook(id)),
    'bundles.list': ({ project }) => bundleEntries(dataDir, project),
    async 'bundles.preview'({ source }, viewer) {
      const folder =
        source ?? (await pick(viewer, { title: "Choose a bundle's folder", properties: ['openDirectory'] }))
      return folder === null ? null : previewBundle(dataDir, folder)
    },
    'bundles.install': ({ source, hash }) => change(() => installBundle(dataDir, source, hash)),
    'bundles.switch': ({ name, on }) => change(() => switchBundle(dataDir, name, on)),
    'bundles.remove': ({ name }) => change(() => removeBundle(dataDir, name)),
    'trust.read': (site) => viewTrust(dataDir, site),
    'trust.file': (command) => trustFileText(dataDir, command, command.path),
    'trust.grant': (command) => change(() => grantTrust(dataDir, command, command.hash)),
    'trust.revoke': ({ project }) => change(() => revokeTrust(dataDir, project)),
    'trust.list': () => trustedProjects(dataDir),
  }
}
