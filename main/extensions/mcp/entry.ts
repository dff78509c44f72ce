/** One server's entry, in the spellings of the programs that it may be pasted from. */
import { z } from 'zod'
import { FlotillaError } from '../../../shared/errors.ts'
import type { Written } from './document.ts'

export interface Entry {
  transport: 'stdio' | 'http' | 'sse'
  /** The command, or the address. */
  target: string
  args: string[]
  env: Record<string, string>
  envFile?: string
  cwd?: string
  headers: Record<string, string>
  disabled: boolean
  /** How long a call may go with no answer and no progress. */
  timeoutMs: number
}

const DEFAULT_TIMEOUT_MS = 120_000
export const MAX_CALL_MS = 3_600_000

const word = z.union([z.string(), z.number(), z.boolean()]).transform(String)
const text = z.string('must be text in quotes').nullish()
const flag = z.boolean('must be true or false, with no quotes').nullish()
const pairs = z.record(z.string(), word).nullish()

/** Other keys belong to other programs. Their `autoApprove` and `alwaysAllow` allow nothing here. */
const entrySchema = z.object({
  type: text,
  transport: text,
  command: text,
  url: text,
  serverUrl: text,
  httpUrl: text,
  cwd: text,
  envFile: text,
  args: z.array(word).nullish(),
  env: pairs,
  headers: pairs,
  disabled: flag,
  enabled: flag,
  timeout: z.number('must be a number of seconds').positive('must be more than 0').nullish(),
})

const FORMS: Record<string, string> = {
  args: 'must be a list, such as ["-y", "name"]',
  env: 'must be { "NAME": "value" }',
  headers: 'must be { "Name": "value" }',
}

/** Throws a `FlotillaError` that names the line. */
export function readEntry({ name, value, line }: Written): Entry {
  const refusal = (fault: string): FlotillaError =>
    new FlotillaError('input', `Line ${line}: the server "${name}" ${fault}.`)
  const { data, error } = entrySchema.safeParse(value)
  if (data === undefined) {
    const [issue] = error.issues
    const key = issue?.path[0]?.toString()
    throw refusal(key ? `has a wrong "${key}", which ${FORMS[key] ?? issue?.message}` : 'must be { … }')
  }
  const type = (data.type ?? data.transport ?? '').toLowerCase().replace(/[-_]/g, '')
  if (!['', 'stdio', 'http', 'streamablehttp', 'sse'].includes(type))
    throw refusal(`has the type "${data.type ?? data.transport}". The types are stdio, http and sse`)
  const url = data.url ?? data.serverUrl ?? data.httpUrl
  const local = type === 'stdio' || (type === '' && Boolean(data.command))
  const target = (local ? data.command : url)?.trim()
  if (!target)
    throw refusal(`needs ${type === '' ? 'a "command" or a "url"' : local ? 'a "command"' : 'a "url"'}`)
  const legacy = type === 'sse' || (type === '' && /\/sse\/?(\?|$)/.test(target))
  // Some programs count seconds and others milliseconds, and nobody means 17 minutes by 1000.
  const timeoutMs = data.timeout ? data.timeout * (data.timeout < 1000 ? 1000 : 1) : DEFAULT_TIMEOUT_MS
  return {
    transport: local ? 'stdio' : legacy ? 'sse' : 'http',
    target,
    args: data.args ?? [],
    env: data.env ?? {},
    envFile: data.envFile ?? undefined,
    cwd: data.cwd ?? undefined,
    headers: data.headers ?? {},
    disabled: data.disabled === true || data.enabled === false,
    timeoutMs: Math.min(timeoutMs, MAX_CALL_MS),
  }
}

/** Whether the server has to run once for each project. */
export function namesProject(entry: Entry): boolean {
  return /\$\{(workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR)/.test(JSON.stringify(entry))
}
