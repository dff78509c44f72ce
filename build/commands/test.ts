import { ensureBundle } from '../bundle/bundle.ts'
import { buildPackage } from '../package/builder.ts'
import { hasDisplay } from '../setup/display.ts'
import { ensureElectron } from '../setup/electron.ts'
import { ensureLlamaCpp } from '../setup/llama-cpp.ts'
import { ensureRandomModels } from '../setup/models.ts'
import { attach, binScript, say } from '../setup/process.ts'
import { ensureSandboxPackages } from '../setup/system.ts'
import { ensureModelAssets, ensureTestAssets } from '../setup/test-assets.ts'

type Part = (filters: string[]) => Promise<number>

const tool = (pkg: string, name: string, args: string[]): Promise<number> =>
  attach(process.execPath, [binScript(pkg, name), ...args])

const knip = (...args: string[]): Promise<number> => tool('knip', 'knip', ['--no-progress', ...args])

const vitest = (project: string, filters: string[]): Promise<number> =>
  tool('vitest', 'vitest', ['run', '--project', project, ...filters])

const playwright = (args: string[]): Promise<number> =>
  tool('@playwright/test', 'playwright', ['test', ...args])

/** In order of cost. Each part sets up only what it needs. */
const PARTS: Record<string, Part> = {
  async lint(paths) {
    const status = await tool('@biomejs/biome', 'biome', ['check', '--error-on-warnings', ...paths])
    // What is unused can be told only of the whole tree.
    if (status !== 0 || paths.length > 0) return status
    return (await knip()) || knip('--production')
  },
  types: () => tool('typescript', 'tsc', []),
  async unit(filters) {
    await ensureSandboxPackages()
    await ensureLlamaCpp()
    await ensureRandomModels()
    return vitest('unit', filters)
  },
  async integration(filters) {
    await ensureModelAssets()
    await ensureBundle(['main'])
    return vitest('integration*', filters)
  },
  async e2e(filters) {
    await ensureTestAssets()
    await buildPackage(await ensureElectron(), 'test')
    if (filters.length > 0 || hasDisplay()) return playwright(filters)
    return (await playwright(['--project=e2e', '--workers=2'])) || playwright(['--project=e2e-alone'])
  },
}

export async function run([name, ...filters]: string[]): Promise<number> {
  const chosen = Object.entries(PARTS).filter(([each]) => name === undefined || each === name)
  if (chosen.length === 0) {
    say(`Usage: npm test [-- ${Object.keys(PARTS).join('|')} [filter]]`)
    return 2
  }
  for (const [each, part] of chosen) {
    const started = Date.now()
    const status = await part(filters)
    say(`${each} ${status === 0 ? 'passed' : 'failed'} in ${Math.round((Date.now() - started) / 1000)} s`)
    if (status !== 0) return status
  }
  return 0
}
