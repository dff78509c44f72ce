/** The local API, as the log records it and the window shows it. */
import { z } from 'zod'
import { FlotillaError } from './errors.ts'

export const API_KIND = 'api'

/** How a session got its id. Stand-alone calls have the source `none`, and neither a row nor a place in the index. */
export interface ApiOrigin {
  /** What `x-session-id` calls it. */
  name: string
  source: 'explicit' | 'inferred' | 'none'
}

/** What a call's record keeps for the call index. `prompt` is the hash of its messages. */
export interface ApiCallMark {
  step: number
  prompt: string
}

export interface ApiFailure {
  at: number
  status: number
  message: string
}

/** One UTC day's calls. */
export interface ApiDay {
  day: string
  calls: number
  input: number
  cached: number
  output: number
}

export interface ApiStatus {
  /** The base URL, while it listens. */
  url: string | null
  /** Why it does not listen, though it is turned on. */
  error: string | null
  token: string
  tokenFromEnvironment: boolean
  today: ApiDay
  /** The last few refused or failed requests, newest first. */
  failures: ApiFailure[]
  /** How many conversations are stored for calls that have no session. */
  standAlone: number
}

export const apiCommands = [
  /** Also tries again to listen, if that has failed. */
  z.object({ type: z.literal('api.read') }),
  z.object({ type: z.literal('api.renew-token') }),
  /** Erases the conversations of the calls that have no session, with no undo. */
  z.object({ type: z.literal('api.erase-stand-alone') }),
] as const

export interface ApiResults {
  'api.read': ApiStatus
}

export interface ApiPush {
  type: 'api'
  status: ApiStatus
}

export function checkNotApi({ api }: { api?: ApiOrigin }): void {
  if (api === undefined) return
  throw new FlotillaError(
    'input',
    'That session is read-only: it records the calls of another program to the local API.',
  )
}
