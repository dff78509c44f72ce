import { FlotillaError } from '../../shared/errors.ts'
import type { ToolCall, ToolResult } from '../../shared/messages.ts'
import { type Allowances, NO_ALLOWANCES } from '../../shared/sandbox.ts'
import type { Mode } from '../../shared/settings.ts'
import { confinement } from '../guardrails/sandbox/availability.ts'
import { Sandbox } from '../guardrails/sandbox/sandbox.ts'
import type { CallContext, ResultLimit, Toolbox } from '../kernel/toolbox.ts'
import { changedSince } from '../workspace/changed-since.ts'
import { Jobs } from '../workspace/commands/jobs.ts'
import { Excerpt } from '../workspace/excerpt.ts'
import { causeOf } from '../workspace/file-errors.ts'
import { builtIn } from './built-in.ts'
import { type Dispatcher, dispatch } from './dispatch.ts'
import { runCheck } from './done-check.ts'
import { firstLook } from './first-look.ts'
import type { ToolContext, Track } from './tool.ts'

export interface ToolboxOptions extends Dispatcher {
  project: string
  dataDir: string
  /** Read at every call, so a change of mode holds at once. */
  mode(): Mode
  seen: ToolContext['seen']
  attachments: ToolContext['attachments']
  delegate: ToolContext['delegate']
  status: ToolContext['status']
  reminders: ToolContext['reminders']
  readingSpeed?: ToolContext['readingSpeed']
  memory?: ToolContext['memory']
  track?: Track
  /** What the project allows in the sandbox, read for every command. By default nothing. */
  allowances?(): Allowances
  onJobsChange(): void
}

export interface SessionToolbox extends Toolbox {
  stopJob(id: number): Promise<void>
  /** Resolves once none of the session's processes is left. */
  stopJobs(): Promise<void>
}

export function createToolbox(options: ToolboxOptions): SessionToolbox {
  const { project, dataDir } = options
  const track: Track = options.track ?? ((_deed, _signal, act) => act())
  const jobs = new Jobs(() => options.onJobsChange())
  const sandbox = new Sandbox(
    { project, dataDir },
    () => options.allowances?.() ?? NO_ALLOWANCES,
    options.permissions.lent,
  )
  async function startCheck(command: string, signal: AbortSignal) {
    const where = await confinement(options.mode())
    const running = await jobs.start(
      command,
      project,
      signal,
      where.on ? (env) => sandbox.enclose(env, false) : undefined,
    )
    return { ...running, sandbox: where }
  }
  return {
    async run(call, context) {
      const toolContext: Omit<ToolContext, 'guard'> = {
        project,
        dataDir,
        jobs,
        track,
        sandbox,
        seen: options.seen,
        attachments: options.attachments,
        delegate: options.delegate,
        status: options.status,
        readingSpeed: () => options.readingSpeed?.() ?? null,
        reminders: options.reminders,
        memory: options.memory,
        mode: () => options.mode(),
        signal: context.signal,
        readFirst: context.readFirst,
        maxChars: context.maxChars,
        maxTokens: context.maxTokens,
        ask: (request) => context.ask(request),
        output: (tail) => context.output(tail),
      }
      const result = await dispatch(call, toolContext, context, options).catch((error) =>
        failure(error, call, context),
      )
      const passed = context.hooks ? await context.hooks.afterCall(call, result) : result
      return { ...passed, text: clip(passed.text, context) }
    },
    realCall: (call) => (builtIn(call) ? call : (options.further?.realCall(call) ?? call)),
    runCheck: (check, context) =>
      track(check, context.signal, () =>
        runCheck((command) => startCheck(command, context.signal), check, context),
      ),
    watchFiles() {
      const instant = Date.now()
      return () => changedSince(project, instant)
    },
    async firstLook(prompt, limits) {
      if (project === '') return { names: [], whole: true, shown: [] }
      return firstLook(prompt, options, async (name, args) => {
        const unasked = { ...limits, ask: () => Promise.resolve(null), started() {}, output() {} }
        const result = await this.run({ id: '', name, arguments: args }, unasked)
        return result.status === 'ok' ? result : null
      })
    },
    runningJobs: () => jobs.running(),
    stopJob: async (id) => jobs.get(id)?.stop(),
    stopJobs: () => jobs.stopAll().then(() => sandbox.close()),
  }
}

function failure(error: unknown, call: ToolCall, { signal }: CallContext): ToolResult {
  if (signal.aborted)
    return { status: 'cancelled', text: 'The task was stopped during this call.', summary: 'stopped' }
  const text =
    error instanceof FlotillaError ? error.message : `The ${call.name} call failed: ${causeOf(error)}.`
  return { status: 'error', text, summary: 'failed' }
}

/** The bound for every result. Tools with long output clip it first, to say how the rest can be had. */
function clip(text: string, { maxChars, maxTokens }: ResultLimit): string {
  const excerpt = new Excerpt(maxChars).add(text.toWellFormed())
  // Two estimates differ a little, and a second cut would remove the line that the first one left.
  const room = excerpt.room({ maxChars, maxTokens: maxTokens * 2 })
  return excerpt.clip(room, (gap) => `[${gap.chars} characters left out. A narrower call shows them.]`, 0.7)
}
