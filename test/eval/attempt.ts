import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import type { Agent, Launch, Step } from './agents/agent.ts'
import { checkProgram, judge, layOut } from './judge.ts'
import { SYSTEM_PYTHON, sandboxed } from './sandbox.ts'
import { Stopwatch } from './stopwatch.ts'
import type { Task } from './task.ts'
import { answerOf, isLooping } from './transcript.ts'

export interface Run {
  steps: Step[]
  /** The agent's own word for how it ended, or `time` or `repeating` if the runner ended it. */
  ended: string
  seconds: number
  stderr: string
}

export interface Rules {
  seconds: number
  doneCheck: boolean
}

const WARM_UP_SECS = 900
const LAST_CHARS = 2000

function parse(line: string): unknown {
  try {
    return JSON.parse(line)
  } catch {
    return {}
  }
}

/** Runs the agent until it ends, its time is up, or `cut` gives a reason to end it. */
async function watch(
  agent: Agent,
  launch: Launch,
  project: string,
  limit: number,
  cut: (steps: Step[]) => string | undefined,
): Promise<Run> {
  const [program, ...args] = sandboxed(project, launch, launch.command)
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'] })
  const steps: Step[] = []
  let stderr = ''
  let lastLine = ''
  let ended: string | undefined
  const end = (why: string | undefined): void => {
    ended ??= why
    if (ended) child.kill('SIGKILL')
  }
  using stopwatch = new Stopwatch((seconds) => end(seconds >= limit ? 'time' : undefined))
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr += text
  })
  createInterface({ input: child.stdout }).on('line', (line) => {
    if (ended) return
    lastLine = line
    steps.push(...agent.steps(parse(line)))
    end(cut(steps))
  })
  const [code] = await once(child, 'close')
  // It may show the reply that was still being written.
  if (ended === 'time')
    steps.push({ type: 'note', text: `The last output: ${lastLine.slice(0, LAST_CHARS)}` })
  return { steps, stderr, seconds: stopwatch.seconds, ended: ended ?? (code === 0 ? 'completed' : 'failed') }
}

function workplace(parent: string): { project: string; scratch: string; checks: string } & Disposable {
  const folder = mkdtempSync(join(parent, 'task-'))
  const made = (name: string): string => {
    mkdirSync(join(folder, name))
    return join(folder, name)
  }
  return {
    project: made('project'),
    scratch: made('scratch'),
    checks: made('checks'),
    [Symbol.dispose]: () => rmSync(folder, { recursive: true, force: true }),
  }
}

/** One untimed turn, after which the agent's opening is cached, as it is for a user. */
export async function warmUp(agent: Agent, parent: string): Promise<void> {
  using place = workplace(parent)
  const launch = agent.launch('Say hello.', place.scratch, null)
  const replied = (steps: Step[]): boolean =>
    steps.some((step) => step.type === 'usage' && step.tokens.output > 0)
  const run = await watch(agent, launch, place.project, WARM_UP_SECS, (steps) =>
    replied(steps) ? 'warm' : undefined,
  )
  if (run.ended === 'warm' || run.ended === 'completed') return
  throw new Error(`The agent did not answer a first prompt (${run.ended}).\n${run.stderr.trim()}`)
}

/** The project is judged as the agent left it, however the agent ended. `fault` is null for a pass. */
export async function attempt(
  agent: Agent,
  task: Task,
  rules: Rules,
  parent: string,
): Promise<Run & { fault: string | null }> {
  using place = workplace(parent)
  const { project, scratch, checks } = place
  layOut(project, task.files)
  // No command can tell whether a question was answered, short of holding the answer.
  const checked = rules.doneCheck && 'check' in task
  const launch = agent.launch(task.prompt, scratch, checked ? 'python3 /opt/checks/check.py' : null)
  if (checked) {
    layOut(checks, { 'check.py': checkProgram(task) })
    launch.readable = { ...launch.readable, '/opt/checks': checks }
  }
  const run = await watch(agent, launch, project, rules.seconds, (steps) => {
    const last = steps.at(-1)
    if (last?.type === 'end') return last.how
    return isLooping(steps) ? 'repeating' : undefined
  })
  const fault = await judge(task, answerOf(run.steps), project, sandboxed(project, {}, [SYSTEM_PYTHON]))
  return { ...run, fault }
}
