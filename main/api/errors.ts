import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { TaskStop } from '../kernel/stop.ts'

const TYPES: Partial<Record<ContentfulStatusCode, string>> = {
  401: 'authentication_error',
  403: 'permission_error',
  429: 'insufficient_quota',
}

/** An error as a client gets it. `param` is the path of the field that is at fault. */
export class ApiError extends Error {
  readonly status: ContentfulStatusCode
  readonly code: string
  readonly param: string | null

  constructor(status: ContentfulStatusCode, code: string, message: string, param: string | null = null) {
    super(message)
    this.status = status
    this.code = code
    this.param = param
  }

  get body(): { error: { message: string; type: string; param: string | null; code: string } } {
    const { status, message, param, code } = this
    const type = TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'server_error')
    return { error: { message, type, param, code } }
  }
}

export function invalid(param: string, problem: string): ApiError {
  return new ApiError(400, 'invalid_value', `"${param}" ${problem}.`, param)
}

export function unsupported(param: string, remedy = 'Leave it out'): ApiError {
  return new ApiError(400, 'unsupported_parameter', `"${param}" is not supported. ${remedy}.`, param)
}

export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error
  const message = messageOf(error)
  if (error instanceof TaskStop) return new ApiError(429, 'insufficient_quota', message)
  switch (error instanceof FlotillaError ? error.kind : 'internal') {
    case 'context':
      return new ApiError(400, 'context_length_exceeded', message, 'messages')
    case 'endpoint':
      return new ApiError(502, 'endpoint_error', message)
    case 'input':
    case 'model':
    case 'memory':
      return new ApiError(503, 'model_unavailable', message)
    default:
      return new ApiError(500, 'internal_error', message)
  }
}
