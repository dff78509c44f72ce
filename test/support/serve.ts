import { once } from 'node:events'
import { cli } from './cli.ts'
import type { Folders } from './folders.ts'

export const API_TOKEN = 'test-token'

/** Starts the built `flotilla serve` on a free port, and resolves once it listens. */
export async function startServe(folders: Folders, args: string[]) {
  const child = cli(folders, ['serve', '--port', '0', ...args], { env: { FLOTILLA_API_TOKEN: API_TOKEN } })
  const first = await Promise.race([once(child.stdout, 'data'), child])
  if (!Array.isArray(first)) throw new Error(`flotilla serve ended: ${first.stderr}`)
  return {
    url: String(first[0]).trim(),
    async stop() {
      child.kill('SIGTERM')
      return await child
    },
  }
}
