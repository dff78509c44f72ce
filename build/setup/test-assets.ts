import { ensureElectron } from './electron.ts'
import { ensureLlamaCpp, ensureLlamaTool } from './llama-cpp.ts'
import { ensureRandomModels, ensureRealModels } from './models.ts'
import { ensureSandboxPackages, ensureSystemPackages } from './system.ts'

/** What tests without a window run on. The quick steps, and so their errors, come first. */
export async function ensureModelAssets(): Promise<void> {
  await ensureSandboxPackages()
  await ensureLlamaCpp()
  await ensureRandomModels()
  await ensureLlamaTool('llama-server')
  await ensureRealModels()
}

/** Everything in test/support/assets.ts but the package. */
export async function ensureTestAssets(): Promise<void> {
  await ensureSystemPackages({ virtualDisplay: true })
  await ensureElectron()
  await ensureModelAssets()
}
