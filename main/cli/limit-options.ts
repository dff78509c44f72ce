import { FlotillaError } from '../../shared/errors.ts'
import { parseCount, parseDuration } from '../../shared/quantities.ts'
import { type LimitFlags, limitFlagsSchema } from '../limits/flags.ts'
import { quoted } from '../settings/config-kinds.ts'

export type LimitOptions = { [Flag in keyof LimitFlags]?: string }

type Reader = (text: string) => string | number | null | undefined

const TIME = 'must be a length of time such as 90s, 10m or 2h'

const orNone =
  (read: Reader): Reader =>
  (text) =>
    /^(none|off)$/i.test(text.trim()) ? null : read(text)
const count: Reader = (text) => parseCount(text) ?? text
const duration: Reader = (text) => parseDuration(text) ?? undefined

const READERS: Record<keyof LimitFlags, Reader> = {
  deadline: orNone(duration),
  maxTokens: orNone(count),
  keepWorking: orNone((text) => (parseCount(text) === 0 ? null : count(text))),
  keepWorkingMessage: (text) => text,
  doneCheck: orNone((text) => text),
  doneCheckLimit: count,
  doneCheckTimeout: duration,
}

export function limitFlags(options: LimitOptions): LimitFlags {
  const flags: Record<string, unknown> = {}
  for (const key of Object.keys(READERS) as (keyof LimitFlags)[]) {
    const text = options[key]
    if (text === undefined) continue
    flags[key] = READERS[key](text)
    const problem =
      flags[key] === undefined
        ? TIME
        : limitFlagsSchema.shape[key].safeParse(flags[key]).error?.issues[0]?.message
    const flag = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)
    if (problem) throw new FlotillaError('input', `--${flag} ${problem}, not ${quoted(text)}.`)
  }
  return limitFlagsSchema.parse(flags)
}
