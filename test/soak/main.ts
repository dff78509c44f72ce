import { randomInt } from 'node:crypto'
import { Command, InvalidArgumentError } from 'commander'
import { ensureBundle } from '../../build/bundle/bundle.ts'
import { ensureDesktop } from '../../build/setup/desktop.ts'
import { hasDisplay, startDisplay } from '../../build/setup/display.ts'
import { ensureLlamaCpp } from '../../build/setup/llama-cpp.ts'
import { ensureRandomModels } from '../../build/setup/models.ts'
import { say } from '../../build/setup/process.ts'
import { ensureSandboxPackages, ensureSystemPackages } from '../../build/setup/system.ts'
import { searchNoHome } from '../support/search-no-home.ts'
import { type Figures, tabulate } from './figures.ts'
import { soak } from './soak.ts'

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be from 1 to 999999999.')
  return Number(text)
}

const { kills, seed } = new Command('npm run soak --')
  .description('Kills the app and its engine at random moments, and checks that nothing is lost.')
  .option('--kills <N>', 'how many times', wholeNumber, 200)
  .option('--seed <S>', 'repeats the choices of an earlier run (default: a new one)', wholeNumber)
  .parse()
  .opts<{ kills: number; seed?: number }>()

await ensureDesktop()
await ensureSystemPackages({ virtualDisplay: !hasDisplay() })
await ensureSandboxPackages()
await ensureLlamaCpp()
await ensureRandomModels()
await ensureBundle()
searchNoHome()
const display = hasDisplay() ? null : await startDisplay()
if (display) process.env.DISPLAY = display.name
// The app and the display are ended on exit, which a signal would skip.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(130))

const options = { kills, seed: seed ?? randomInt(1, 1e6) }
const started = performance.now()
const summary = (figures: Figures): string => {
  const done = Object.values(figures.kills).reduce((sum, count) => sum + count, 0)
  const seconds = Math.round((performance.now() - started) / 1000)
  return `Seed ${options.seed}: ${done} of ${kills} kills in ${seconds} s, faults: ${figures.faults.length}`
}
say(`Seed ${options.seed}`)
const figures = await soak({ ...options, onRound: (soFar) => say(summary(soFar)) })
display?.stop()
console.log(`${summary(figures)}\n${tabulate(figures)}`)
process.exitCode = figures.faults.length > 0 ? 1 : 0
