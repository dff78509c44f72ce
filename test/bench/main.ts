import { mkdirSync, writeFileSync } from 'node:fs'
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os'
import { join } from 'node:path'
import { Argument, Command, InvalidArgumentError, Option } from 'commander'
import { getLlama } from 'node-llama-cpp'
import { ensureBundle } from '../../build/bundle/bundle.ts'
import { ensureLlamaTool, ensureNativeServer, findNativeServer } from '../../build/setup/llama-cpp.ts'
import { ensureRandomModels, ensureRealModels, ensureSmallModels } from '../../build/setup/models.ts'
import { root } from '../../build/setup/paths.ts'
import { messageOf } from '../../shared/errors.ts'
import { Stage } from './app/stage.ts'
import { FAMILIES, type Family, type FlashAttention, FULL, type Plan, SMOKE } from './plan.ts'
import { judge, lineOf, type Result, type Workload } from './report.ts'
import { appIdle } from './workloads/app-idle.ts'
import { appMemory } from './workloads/app-memory.ts'
import { appSpeed } from './workloads/app-speed.ts'
import { appTyping } from './workloads/app-typing.ts'
import { busy } from './workloads/busy.ts'
import { decoding } from './workloads/decoding.ts'
import { flash } from './workloads/flash.ts'
import { memory } from './workloads/memory.ts'
import { newSession } from './workloads/new-session.ts'
import { opening } from './workloads/opening.ts'
import { restart } from './workloads/restart.ts'
import { rewrite } from './workloads/rewrite.ts'
import { sessions } from './workloads/sessions.ts'

/** The quick ones first, so that a run which is cut short has the most to show. */
const WORKLOADS: Record<string, Workload> = {
  opening,
  decoding,
  'new-session': newSession,
  flash,
  busy,
  memory,
  sessions,
  restart,
  rewrite,
}

/** These run the window, and need neither a model nor a server. `app` names them all. */
const APP_WORKLOADS: Record<string, (stage: Stage) => Promise<Result>> = {
  'app-speed': appSpeed,
  'app-typing': appTyping,
  'app-memory': appMemory,
  'app-idle': appIdle,
}

type Step = [name: string, run: () => Promise<Result>]

interface Options {
  model?: Family
  threads?: number
  flashAttention?: FlashAttention
  smoke?: boolean
}

const print = (line: string): void => void process.stdout.write(`${line}\n`)

function threadCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > availableParallelism())
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${availableParallelism()}.`)
  return Number(text)
}

/** A thread for each core that does arithmetic, as Flotilla's `auto` has it. */
async function autoThreads(): Promise<number> {
  await using llama = await getLlama({ gpu: false, build: 'never' })
  return Math.min(llama.cpuMathCores, availableParallelism())
}

async function prepare(names: string[], { smoke, threads, flashAttention }: Options): Promise<Plan> {
  await ensureBundle(['main'])
  await ensureRandomModels()
  if (!smoke) await ensureSmallModels()
  if (names.includes('rewrite') || names.includes('flash')) await ensureRealModels()
  return {
    server: smoke
      ? (findNativeServer() ?? (await ensureLlamaTool('llama-server')))
      : await ensureNativeServer(),
    threads: threads ?? (smoke ? 1 : await autoThreads()),
    flashAttention: flashAttention ? [flashAttention] : ['off', 'on'],
    sizes: smoke ? SMOKE : FULL,
  }
}

async function engineSteps(
  chosen: string[],
  options: Options,
): Promise<{ plan: Plan | null; steps: Step[] }> {
  const workloads = Object.entries(WORKLOADS).filter(([name]) => chosen.length === 0 || chosen.includes(name))
  if (workloads.length === 0) return { plan: null, steps: [] }
  const plan = await prepare(
    workloads.map(([name]) => name),
    options,
  )
  const families = options.model ? [options.model] : FAMILIES
  const steps = workloads.flatMap(([name, workload]): Step[] =>
    workload.perModel
      ? families.map((family) => [`${name}, ${family}`, () => workload.run(plan, family)])
      : [[name, () => workload.run(plan)]],
  )
  return { plan, steps }
}

async function appSteps(chosen: string[], { smoke = false }: Options): Promise<Step[]> {
  const workloads = Object.entries(APP_WORKLOADS).filter(
    ([name]) => chosen.length === 0 || chosen.includes(name) || chosen.includes('app'),
  )
  if (workloads.length === 0) return []
  const stage = await Stage.open(smoke)
  return workloads.map(([name, run]) => [name, () => run(stage)])
}

async function bench(chosen: string[], options: Options): Promise<void> {
  const { plan, steps } = await engineSteps(chosen, options)
  steps.unshift(...(await appSteps(chosen, options)))
  const machine = {
    cpu: cpus()[0]?.model,
    cores: availableParallelism(),
    bytes: totalmem(),
    load: loadavg()[0],
  }
  const report = { at: new Date().toISOString(), machine, plan, results: {} as Record<string, unknown> }
  const folder = join(root, 'bench-results')
  const file = join(folder, `${report.at.replaceAll(':', '-')}${options.smoke ? '-smoke' : ''}.json`)
  mkdirSync(folder, { recursive: true })
  print(`${machine.cpu}, ${machine.cores} cores, load ${machine.load?.toFixed(1)}`)
  if (plan) print(`${plan.threads} thread(s), ${plan.server}`)
  if (options.smoke) print('A smoke run: its figures and verdicts mean nothing.')

  for (const [name, run] of steps) {
    print(`\n${name}`)
    const start = performance.now()
    try {
      const { rows, notes = [], details } = await run()
      const verdicts = rows.map(judge)
      const seconds = Math.round((performance.now() - start) / 1000)
      for (const line of [...verdicts.map(lineOf), ...notes, `took ${seconds} s`]) print(`  ${line}`)
      report.results[name] = { rows: verdicts, notes, seconds, details }
      if (!options.smoke && verdicts.some(({ met }) => met === false)) process.exitCode = 1
    } catch (error) {
      print(`  FAILED: ${messageOf(error)}`)
      report.results[name] = { error: messageOf(error) }
      process.exitCode = 1
    }
    writeFileSync(file, `${JSON.stringify(report, null, 2)}\n`)
  }
  print(`\n${file}`)
}

// An exit, unlike a signal's default, stops the servers.
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => process.exit(130))

await new Command('npm run bench --')
  .description(
    'Measures the engine beside llama-server, and the app at two sizes. It needs a machine that does nothing else.',
  )
  .addArgument(
    new Argument('[workload...]', 'all by default').choices([
      ...Object.keys(WORKLOADS),
      'app',
      ...Object.keys(APP_WORKLOADS),
    ]),
  )
  .addOption(new Option('--model <family>', 'only one of the random-weight models').choices(FAMILIES))
  .addOption(new Option('--threads <count>', 'for both sides').argParser(threadCount))
  .addOption(new Option('--flash-attention <setting>', 'for both sides, unmeasured').choices(['on', 'off']))
  .option('--smoke', 'tiny models and sizes on one thread, to try the benchmark itself')
  .action(bench)
  .parseAsync()
  .catch((error: unknown) => {
    process.stderr.write(`${messageOf(error)}\n`)
    process.exitCode = 1
  })
// A virtual display would keep the process alive, and ends with it.
process.exit()
