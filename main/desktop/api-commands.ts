import type { LocalApi } from '../api/local-api.ts'
import type { Core } from '../core.ts'
import { removeDamagedCopies } from './damaged-copies.ts'
import type { Handlers } from './ipc.ts'
import type { Windows } from './windows.ts'

export function apiCommands(
  core: Core,
  windows: Windows,
): Pick<Handlers, 'api.read' | 'api.renew-token' | 'api.erase-stand-alone'> {
  const api = core.api as LocalApi
  api.onChange(() => windows.broadcast({ type: 'api', status: api.status }))
  return {
    async 'api.read'() {
      await api.review()
      return api.status
    },
    'api.renew-token': () => api.renewToken(),
    async 'api.erase-stand-alone'(_command, viewer) {
      const ids = core.store.standAlone().map(({ id }) => id)
      if (await removeDamagedCopies(viewer, core.fleet.host.dataDir, ids)) api.eraseStandAlone()
    },
  }
}
