import type { LocalApi } from '../api/local-api.ts'
import type { Core } from '../core.ts'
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
    'api.erase-stand-alone': () => api.eraseStandAlone(),
  }
}
