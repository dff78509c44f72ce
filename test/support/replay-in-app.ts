/** Imported before the app's worker, it runs replay-worker.ts in that one's place. */
import { registerHooks } from 'node:module'

registerHooks({
  resolve(specifier, context, next) {
    const built = specifier.endsWith('/out/main/worker.js')
    return next(built ? new URL('replay-worker.ts', import.meta.url).href : specifier, context)
  },
})
