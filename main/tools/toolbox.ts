import { FlotillaError } from '../../shared/errors.ts'
import type { ToolCall, ToolResult, ToolSpec } from '../../shared/messages.ts'
import { type Allowances, NO_ALLOWANCES } from '../../shared/sandbox.ts'
import type { Mode } from '../../shared/settings.ts'
import { callSubject } from '../../shared/transcript.ts'
import { clear, denied, type Intent, NOT_STARTED } from '../guardrails/approval.ts'
import { openGuard, type Permissions } from '../guardrails/guard.ts'
import { locate } from '../guardrails/place.ts'
import { denial } from '../guardrails/policy.ts'
import { confinement } from '../guardrails/sandbox/availability.ts'
import { Sandbox } from '../guardrails/sandbox/sandbox.ts'
import type { CallContext, ResultLimit, Toolbox } from '../kernel/toolbox.ts'
import { runCheck } from '../limits/check.ts'
import { changedSince } from '../workspace/changed-since.ts'
import { Jobs } from '../workspace/commands/jobs.ts'
import { Excerpt } from '../workspace/excerpt.ts'
import { causeOf } from '../workspace/file-errors.ts'
import { looseName, parseArguments, specOf } from './arguments.ts'
import { askUser } from './ask-user.ts'
import { withinAttachments } from './chat-arguments.ts'
import { delegate } from './delegate.ts'
import { edit } from './edit.ts'
import { firstLook } from './first-look.ts'
import { type FurtherTools, runFurther } from './further.ts'
import { job } from './job.ts'
import { look } from './look.ts'
import { memory } from './memory.ts'
import { query } from './query.ts'
import { read } from './read.ts'
import { remind } from './remind.ts'
import { search } from './search.ts'
import { sessionStatus } from './session-status.ts'
import { shell } from './shell.ts'
import type { Tool, ToolContext, Track } from './tool.ts'
import { oneLine } from './wording.ts'
import { write } from './write.ts'

export interface ToolboxOptions {
  project: string
  dataDir: string
  /** Read at every call, so a change of mode holds at once. */
  mode(): Mode
  /** Read at every call too: a frame keeps offering a tool that has since been turned off. */
  allows(tool: string): boolean
  permissions: Permissions
  seen: ToolContext['seen']
  attachments: ToolContext['attachments']
  delegate: ToolContext['delegate']
  status: ToolContext['status']
  reminders: ToolContext['reminders']
  readingSpeed?: ToolContext['readingSpeed']
  memory?: ToolContext['memory']
  track?: Track
  further?: FurtherTools
  /** What the project allows in the sandbox, read for every command. By default nothing. */
  allowances?(): Allowances
  onJobsChange(): void
}

export interface SessionToolbox extends Toolbox {
  stopJob(id: number): Promise<void>
  /** Resolves once none of the session's processes is left. */
  stopJobs(): Promise<void>
}

const TOOLS: Tool[] = [
  read,
  write,
  edit,
  search,
  query,
  shell,
  job,
  askUser,
  delegate,
  sessionStatus,
  remind,
  memory,
  look,
]

export const TOOL_SPECS: ToolSpec[] = TOOLS.map(specOf)

/** The tools that a mode does not deny outright. */
export function usableIn(mode: Mode): string[] {
  return TOOLS.filter(({ kind }) => denial(mode, kind) === null).map(({ name }) => name)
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

function builtIn(call: ToolCall): Tool | undefined {
  return TOOLS.find(({ name }) => looseName(name) === looseName(call.name))
}

async function dispatch(
  call: ToolCall,
  context: Omit<ToolContext, 'guard'>,
  caller: CallContext,
  { allows, permissions, further }: ToolboxOptions,
): Promise<ToolResult> {
  if (context.signal.aborted) return NOT_STARTED
  const tool = builtIn(call)
  if (!tool) {
    const found = await further?.find(call, context.signal)
    if (found && 'status' in found) return found
    if (found)
      return runFurther(found, context, {
        allows,
        permissions,
        started: () => caller.started(),
        hook: () => caller.hooks?.beforeCall(call, found.name, call.arguments),
      })
    const names = TOOLS.map(({ name }) => name).filter(allows)
    return invalid(`There is no tool "${call.name}". The tools are ${names.join(', ')}.`)
  }
  if (!allows(tool.name)) return denied(`The ${tool.name} tool is turned off in this session.`)
  const parsed = parseArguments(tool, call.arguments)
  if ('problem' in parsed) return invalid(parsed.problem)
  const hooked = caller.hooks && (await caller.hooks.beforeCall(call, tool.name, parsed.args))
  if (hooked?.deny) return denied(hooked.deny)
  if (hooked && context.signal.aborted) return NOT_STARTED
  const guard = await openGuard({ ...context, permissions }, tool.name)
  const isChat = context.project === ''
  const args = isChat ? withinAttachments(tool.name, parsed.args, context.attachments) : parsed.args
  const { path } = args
  const place = typeof path === 'string' && !isChat ? await locate(context, path) : undefined
  const forbidden = guard.forbids(tool.kind, place)
  if (forbidden) return denied(forbidden.why, forbidden.rule)

  const step = await tool.prepare(args, { ...context, guard })
  // A rule can ask before a tool that touches nothing. A write with no intent has refused itself.
  const intent = step.intent ?? (tool.kind === 'read' ? bareIntent(tool.name, call) : null)
  const cleared = intent
    ? await clear(intent, { ...context, permissions, guard, tool: tool.name, hookAsks: hooked?.ask })
    : 'allowed'
  if (typeof cleared !== 'string') return cleared
  if (context.signal.aborted) return NOT_STARTED
  caller.started()
  const act = (): Promise<ToolResult> => step.act(cleared === 'approved')
  const access = step.intent?.access
  if (!access || access.kind === 'read') return act()
  return context.track(access.kind === 'write' ? access.place : access, context.signal, act)
}

function bareIntent(tool: string, call: ToolCall): Intent {
  const subject = oneLine(callSubject(call), 300)
  return { access: null, action: `use ${tool}${subject && `: ${subject}`}` }
}

function invalid(text: string): ToolResult {
  return { status: 'invalid', text, summary: 'invalid call' }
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
