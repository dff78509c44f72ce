import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { Argument, Command, InvalidArgumentError, Option } from 'commander'
import { ensureRealModels } from '../../build/setup/models.ts'
import { callerFolder, models, root } from '../../build/setup/paths.ts'
import { onPath, say } from '../../build/setup/process.ts'
import { messageOf } from '../../shared/errors.ts'
import type { Agent } from './agents/agent.ts'
import { type Model, openFlotilla } from './agents/flotilla.ts'
import { openPi } from './agents/pi.ts'
import { checkApi } from './api.ts'
import { attempt, warmUp } from './attempt.ts'
import { HEADING, lineOf, type Results, type Row, type Setup, summaryOf } from './report.ts'
import { SYSTEM_PYTHON } from './sandbox.ts'
import type { Task } from './task.ts'
import { TASKS } from './tasks/index.ts'
import { costOf, transcriptOf } from './transcript.ts'

interface Options {
  agent: 'flotilla' | 'pi'
  model?: string
  endpoint?: string
  doneCheck?: boolean
  seconds: number
  out?: string
  resume?: boolean
  api?: boolean
}

const print = (line: string): void => void process.stdout.write(`${line}\n`)
const namesOf = (task: Task): string[] => [task.name, task.level, task.heldOut ? 'held-out' : 'tuned']

function wholeSeconds(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.')
  return Number(text)
}

async function modelOf({ model, endpoint }: Options): Promise<Model> {
  if (endpoint) return { endpoint, name: model }
  if (model === undefined) await ensureRealModels()
  const file = resolve(callerFolder, model ?? models.smol17b)
  if (!existsSync(file)) throw new Error(`There is no model at ${file}.`)
  return { file }
}

function earlierRows(file: string, setup: Setup): Row[] {
  if (!existsSync(file)) return []
  const earlier = JSON.parse(readFileSync(file, 'utf8')) as Results
  if (isDeepStrictEqual(earlier.setup, setup)) return earlier.rows
  throw new Error(`${file} is of another setup: ${JSON.stringify(earlier.setup)}. Name another --out.`)
}

function open({ agent, doneCheck }: Options, model: Model, folder: string): Promise<Agent> {
  if (agent === 'flotilla') return openFlotilla(model, folder)
  if ('file' in model && !doneCheck) return openPi(model.file, folder)
  throw new Error('pi runs on a GGUF file, and has no done check.')
}

async function evaluate(names: string[], options: Options): Promise<void> {
  if (options.api) {
    const model = await modelOf(options)
    if (!('file' in model)) throw new Error('--api runs on a GGUF file.')
    return checkApi(model.file)
  }
  if (!onPath('bwrap') || !existsSync(SYSTEM_PYTHON))
    throw new Error(`The agents run unrestricted, so this needs Linux with bwrap and ${SYSTEM_PYTHON}.`)
  const { agent: agentName, doneCheck = false, seconds } = options
  const model = await modelOf(options)
  const modelName = 'file' in model ? basename(model.file, '.gguf') : (model.name ?? 'endpoint')
  const setup = { agent: agentName, model: modelName, doneCheck, seconds }
  const label = `${agentName}-${modelName.replace(/[^\w.-]/g, '-')}${doneCheck ? '-checked' : ''}`
  const out = resolve(callerFolder, options.out ?? join(root, 'eval-results', label))
  const file = join(out, 'results.json')
  const rows = new Map(earlierRows(file, setup).map((row) => [row.task, row]))
  const chosen = TASKS.filter(
    (task) => names.length === 0 || namesOf(task).some((name) => names.includes(name)),
  )
  const rowsOf = (tasks: Task[]): Row[] => tasks.flatMap(({ name }) => rows.get(name) ?? [])
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}`

  const folder = mkdtempSync(join(tmpdir(), 'flotilla-eval-'))
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }))
  await using agent = await open(options, model, folder)
  mkdirSync(out, { recursive: true })
  say('Loading the model and reading the opening')
  await warmUp(agent, folder)
  print(HEADING)
  for (const task of chosen) {
    let row = options.resume ? rows.get(task.name) : undefined
    if (!row) {
      const { steps, fault, ended, stderr, ...run } = await attempt(agent, task, setup, folder)
      const { name, level, heldOut, prompt } = task
      row = {
        task: name,
        level,
        heldOut,
        passed: !fault,
        ...costOf(steps),
        seconds: Math.round(run.seconds),
        ended,
      }
      const parts = [
        `prompt: ${prompt}`,
        transcriptOf(steps),
        stderr.trim(),
        `${ended}: ${fault ?? 'passed'}`,
      ]
      // Apart, so that nobody reads them by accident while tuning.
      const transcripts = join(out, heldOut ? 'held-out' : 'tuned')
      mkdirSync(transcripts, { recursive: true })
      writeFileSync(join(transcripts, `${name}.txt`), `${parts.filter(Boolean).join('\n')}\n`)
      rows.set(name, row)
      writeFileSync(
        file,
        `${JSON.stringify({ setup, machine, rows: rowsOf(TASKS) } satisfies Results, null, 2)}\n`,
      )
    }
    print(lineOf(row))
  }
  print(`${summaryOf(rowsOf(chosen))} The transcripts are in ${out}.`)
}

// Exiting ends the server and the sandbox, and removes the run's folder.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(130))

await new Command('npm run eval --')
  .description('Runs small tasks on a model, and judges each.')
  .addArgument(
    new Argument('[tasks...]', 'tasks, levels or sets; default: all').choices([
      ...new Set(TASKS.flatMap(namesOf)),
    ]),
  )
  .option('--model <file>', "a GGUF file, or the endpoint's name for its model; default: SmolLM2 1.7B")
  .option('--endpoint <url>', 'an OpenAI-style base URL')
  .addOption(
    new Option('--agent <name>', 'who does the tasks').choices(['flotilla', 'pi']).default('flotilla'),
  )
  .option('--done-check', "gives Flotilla each task's check as its done check")
  .option('--seconds <n>', 'the time for one task', wholeSeconds, 150)
  .option('--out <folder>', 'where results and transcripts go; default: in eval-results')
  .option('--resume', 'runs only the tasks that have no result there')
  .option('--api', 'in place of the tasks, checks that pi works through the local API')
  .action(evaluate)
  .parseAsync()
  .catch((error: unknown) => {
    say(messageOf(error))
    process.exitCode = 1
  })
