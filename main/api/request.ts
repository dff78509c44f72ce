/** Reads a request for a chat completion. A field is honoured, known to change nothing, or refused by name. */

import { z } from 'zod'
import type { Json, JsonObject, ToolSpec } from '../../shared/messages.ts'
import type { TurnRequest } from '../engine/engine.ts'
import { isObject } from '../engine/profiles/json-call.ts'
import { parametersOf } from '../engine/profiles/parameters.ts'
import { shownSchema } from '../extensions/mcp/schema.ts'
import { ApiError, invalid, unsupported } from './errors.ts'
import { type History, historyOf, messageSchema, parseJson } from './history.ts'

const MAX_MESSAGES = 4_096
const MAX_TOOLS = 256
/** A grammar grows with the square of a tool's optional arguments. */
const MAX_ARGUMENTS = 128

export interface ChatRequest extends Pick<TurnRequest, 'toolChoice' | 'topP' | 'seed'> {
  history: History
  tools: ToolSpec[]
  /** The schemas of the tools that are marked `strict`, by name. */
  strict: Map<string, z.ZodType>
  oneCall: boolean
  maxOutput: number | null
  temperature: number | null
  thinking: boolean | null
  stop: string[]
  stream: boolean
  streamUsage: boolean
}

const toolName = z
  .string()
  .regex(/^[\w.-]{1,128}$/, 'must be 1 to 128 letters, digits, dots, dashes or underscores')
const stopText = z.string().min(1).max(1_000)
const cap = z.int().min(1).nullish()

const toolSchema = z.object({
  type: z.literal('function', 'must be "function": no other sort of tool is supported'),
  function: z.object({
    name: toolName,
    description: z.string().nullish(),
    parameters: z
      .custom<JsonObject>((value) => isObject(value as Json), 'must be a JSON Schema of an object')
      .nullish(),
    strict: z.boolean().nullish(),
  }),
})

const bodySchema = z.object({
  model: z.string().nullish(),
  messages: z.array(messageSchema).min(1).max(MAX_MESSAGES),
  tools: z.array(toolSchema).max(MAX_TOOLS).nullish(),
  tool_choice: z
    .union(
      [z.enum(['none', 'auto', 'required']), z.object({ function: z.object({ name: z.string() }) })],
      'must be none, auto, required or one function',
    )
    .nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  max_tokens: cap,
  max_completion_tokens: cap,
  temperature: z.number().min(0).max(2).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
  seed: z.number().refine(Number.isInteger, 'must be a whole number').nullish(),
  stop: z
    .union([stopText, z.array(stopText).max(16)], 'must be up to 16 strings of 1 to 1,000 characters')
    .nullish(),
  reasoning_effort: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh']).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
})

/** They are for OpenAI's own bookkeeping, and never change a reply. */
const IGNORED = new Set([
  'user',
  'safety_identifier',
  'metadata',
  'store',
  'service_tier',
  'prompt_cache_key',
  'prompt_cache_retention',
])

/** Many clients always send these, with the value that asks for nothing. */
const NEUTRAL = new Map([
  ['n', '1'],
  ['presence_penalty', '0'],
  ['frequency_penalty', '0'],
  ['logprobs', 'false'],
  ['top_logprobs', '0'],
  ['logit_bias', '{}'],
  ['response_format', '{"type":"text"}'],
  ['modalities', '["text"]'],
])

export function readRequest(text: string): ChatRequest {
  const json = parseJson(text, 'The body')
  checkKeys(json)
  const parsed = bodySchema.safeParse(json, { reportInput: true })
  if (!parsed.success) throw problemOf(parsed.error)
  const body = parsed.data
  const offered = (body.tools ?? []).map((tool) => tool.function)
  const tools = offered.map(({ name, description, parameters }, index): ToolSpec => {
    if (offered.findIndex((other) => other.name === name) < index)
      throw invalid(`tools[${index}].function.name`, `repeats the name ${name}`)
    const shown = shownSchema(parameters)
    if (parametersOf({ parameters: shown }).length > MAX_ARGUMENTS)
      throw invalid(`tools[${index}].function.parameters`, `has more than ${MAX_ARGUMENTS} properties`)
    return { name, description: description ?? '', parameters: shown }
  })
  const effort = body.reasoning_effort
  return {
    history: historyOf(body.messages),
    tools,
    strict: new Map(offered.flatMap((tool, index) => (tool.strict ? [checkerOf(tool, index)] : []))),
    toolChoice: choiceOf(body.tool_choice ?? 'auto', tools),
    oneCall: body.parallel_tool_calls === false,
    maxOutput: body.max_completion_tokens ?? body.max_tokens ?? null,
    temperature: body.temperature ?? null,
    topP: body.top_p ?? undefined,
    seed: body.seed == null ? undefined : Math.abs(body.seed) % 2 ** 31,
    thinking: effort ? effort !== 'none' && effort !== 'minimal' : null,
    stop: [body.stop ?? []].flat(),
    stream: body.stream ?? false,
    streamUsage: body.stream_options?.include_usage ?? false,
  }
}

function checkKeys(json: JsonObject): void {
  for (const [key, value] of Object.entries(json)) {
    if (value === null || Object.hasOwn(bodySchema.shape, key) || IGNORED.has(key)) continue
    const neutral = NEUTRAL.get(key)
    if (JSON.stringify(value) !== neutral)
      throw unsupported(key.slice(0, 100), neutral && `Leave it out, or set it to ${neutral}`)
  }
}

function problemOf({ issues: [issue] }: z.ZodError): ApiError {
  const param = z.core.toDotPath(issue?.path ?? [])
  if (issue === undefined || issue.input === undefined)
    return new ApiError(400, 'missing_required_parameter', `"${param}" is missing.`, param)
  return invalid(param, issue.message.startsWith('must') ? issue.message : `is wrong. ${issue.message}`)
}

function choiceOf(
  choice: NonNullable<z.infer<typeof bodySchema>['tool_choice']>,
  tools: ToolSpec[],
): ChatRequest['toolChoice'] {
  if (choice === 'auto') return undefined
  if (choice === 'required' && tools.length === 0)
    throw invalid('tool_choice', 'requires a call, but there are no tools')
  if (typeof choice === 'string') return choice
  const { name } = choice.function
  if (!tools.some((tool) => tool.name === name))
    throw invalid('tool_choice', 'names a function that is not among the tools')
  return { name }
}

function checkerOf(
  { name, parameters }: z.infer<typeof toolSchema>['function'],
  index: number,
): [string, z.ZodType] {
  try {
    return [name, z.fromJSONSchema(parameters ?? {})]
  } catch {
    throw unsupported(
      `tools[${index}].function.strict`,
      'Its schema cannot be checked here, so set it to false',
    )
  }
}
