import { MAX_ATTACHMENTS } from '../../shared/attachments.ts'
import { type MemoryChoices, memoryChoicesSchema } from '../../shared/briefing.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { MAX_PROMPT_CHARS, parseInput } from '../../shared/input-limits.ts'
import { CHAT_KIND } from '../../shared/kinds.ts'
import { type Mode, type SettingsPatch, settingsPatchSchema } from '../../shared/settings.ts'
import { checkProject } from '../fleet/project.ts'
import { checkGguf } from '../gguf/check.ts'
import { type TaskRequest, taskSchema } from '../handover/protocol.ts'
import { ModelLibrary } from '../models/library.ts'
import { quoted } from '../settings/config-kinds.ts'
import { typed, valueProblem } from '../settings/config-values.ts'
import { callerDir } from '../settings/data-dir.ts'
import { SettingsFile } from '../settings/settings-file.ts'
import { resolveUserPath } from '../settings/user-path.ts'
import { currentOwner } from '../store/owner.ts'
import { findRepository } from '../workspace/worktrees/repository.ts'
import { readInput } from './input.ts'
import { type LimitOptions, limitFlags } from './limit-options.ts'

export interface RunOptions extends LimitOptions {
  dataDir?: string
  cwd?: string
  model?: string
  endpoint?: string
  session?: string
  image?: string[]
  mode?: Mode
  kind?: string
  worktree?: boolean
  preloadMemory?: string[]
  muteMemory?: string[]
  context?: string
  maxOutput?: string
  temperature?: string
  thinking: boolean
  thinkingBudget?: string
  maxTurns?: string
  dailyTokens?: string
  json?: boolean
}

/** The task that the arguments ask for, with every path made absolute. */
export async function taskRequest(
  prompt: string,
  options: RunOptions,
  dataDir: string,
): Promise<TaskRequest> {
  const { session, mode, kind, cwd, endpoint } = options
  const limits = limitFlags(options)
  const settings = await taskSettings(options, dataDir)
  const project =
    session !== undefined && cwd === undefined ? undefined : resolveUserPath(cwd ?? '.', callerDir())
  // An empty key keeps the app from sending its own to a server that only this command names.
  const apiKey = process.env.FLOTILLA_API_KEY || (endpoint === undefined ? undefined : '')
  const worktree = options.worktree ? await repositoryFor(project, options) : undefined
  const images = imagePaths(options)
  // The app would only hang up on a task that passes a limit.
  return parseInput(taskSchema, {
    text: await promptText(prompt, images.length > 0),
    images,
    project,
    worktree,
    session,
    mode,
    kind,
    settings,
    limits,
    memories: memoryChoices(options),
    apiKey,
  })
}

function memoryChoices({ preloadMemory = [], muteMemory = [] }: RunOptions): MemoryChoices {
  const both = preloadMemory.find((name) => muteMemory.includes(name))
  if (both !== undefined)
    throw new FlotillaError('input', `The memory ${both} cannot be both preloaded and muted.`)
  const choices = memoryChoicesSchema.safeParse(
    Object.fromEntries([
      ...preloadMemory.map((name) => [name, 'preload']),
      ...muteMemory.map((name) => [name, 'mute']),
    ]),
  )
  if (!choices.success)
    throw new FlotillaError('input', 'Up to 2,000 memories can be named, each with 1 to 255 characters.')
  return choices.data
}

function repositoryFor(
  project: string | undefined,
  { session, kind }: RunOptions,
): Promise<TaskRequest['worktree']> {
  if (session !== undefined || project === undefined)
    throw new FlotillaError(
      'input',
      '--worktree is for a new session. With --session, work goes on where it began.',
    )
  if (kind === CHAT_KIND)
    throw new FlotillaError('input', 'A chat has no project, so it cannot take --worktree.')
  checkProject(project)
  return findRepository(project)
}

function imagePaths({ image = [] }: RunOptions): string[] {
  if (image.length > MAX_ATTACHMENTS)
    throw new FlotillaError(
      'input',
      `A prompt takes ${MAX_ATTACHMENTS} images, and --image names ${image.length}.`,
    )
  if (image.includes('')) throw new FlotillaError('input', '--image needs a file.')
  return [...new Set(image.map((path) => resolveUserPath(path, callerDir())))]
}

async function promptText(argument: string, hasImages: boolean): Promise<string> {
  const text = argument === '-' ? await readInput(process.stdin, 'prompt', MAX_PROMPT_CHARS) : argument
  if (text.trim() === '' && !hasImages) throw new FlotillaError('input', 'The prompt is empty.')
  return text
}

/** The settings that the flags change for this task. What is wrong with them is found before a session exists. */
async function taskSettings(options: RunOptions, dataDir: string): Promise<SettingsPatch> {
  const { settings, error } = new SettingsFile(dataDir).read()
  if (error !== null) throw new FlotillaError('input', error)
  const patch = { ...flagSettings(options), ...(await modelChoice(options, dataDir)) }
  const { model, endpoint } = { ...settings, ...patch }
  // A session may have a model of its own, which only the folder's owner knows.
  if (endpoint !== null || (options.session !== undefined && patch.model === undefined)) return patch
  // So may `serve`.
  if (patch.model === undefined && currentOwner(dataDir)?.kind === 'serve') return patch
  if (model === null) {
    throw new FlotillaError(
      'model',
      'No model is chosen. Pass --model FILE or --endpoint URL, or run "flotilla models list" to see how to get one.',
    )
  }
  await checkGguf(model)
  return patch
}

/** A flag's value is read as its key's is in `config.yaml`. */
function flagSettings({
  endpoint,
  context,
  maxOutput,
  temperature,
  maxTurns,
  dailyTokens,
  thinkingBudget,
  thinking,
}: RunOptions): SettingsPatch {
  const flags = [
    ['endpoint', endpoint],
    ['context', context],
    ['max_output', maxOutput],
    ['temperature', temperature],
    ['max_turns', maxTurns],
    ['daily_tokens', dailyTokens],
    ['thinking_budget', thinkingBudget],
  ] as const
  const values: Record<string, unknown> = thinking ? {} : { thinking }
  for (const [key, text] of flags) {
    if (text === undefined) continue
    values[key] = typed(key, text.trim())
    const problem = valueProblem(key, values[key])?.replace(key, `--${key.replace('_', '-')}`)
    if (problem) throw new FlotillaError('input', `${problem}, not ${quoted(text)}.`)
  }
  return settingsPatchSchema.parse(values)
}

export async function modelChoice(
  { model, endpoint }: Pick<RunOptions, 'model' | 'endpoint'>,
  dataDir: string,
): Promise<SettingsPatch> {
  if (endpoint !== undefined) return { model: model || null }
  if (model === undefined) return {}
  return { endpoint: null, model: await new ModelLibrary(dataDir).resolve(model, callerDir()) }
}
