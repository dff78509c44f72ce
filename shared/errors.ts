/**
 * - `input`: the user's value is wrong. `model`: the model file cannot be used.
 * - `folder`: the project's folder, or the session's worktree, is not there.
 * - `endpoint`: the server is unreachable or refused. `engine`: llama.cpp failed or died.
 * - `context`: the window is full. `answer`: the model gave nothing usable.
 * - `memory`: the model has no room beside the others that are loaded.
 * - `interrupted`: the app ended during the task. `store`: the data folder cannot be used.
 */
export type ErrorKind =
  | 'input'
  | 'model'
  | 'folder'
  | 'endpoint'
  | 'engine'
  | 'memory'
  | 'context'
  | 'answer'
  | 'interrupted'
  | 'download'
  | 'store'
  | 'internal'

/** How an error crosses a process boundary or enters the log. */
export interface ErrorData {
  kind: ErrorKind
  message: string
}

/** An error whose one-line message names the cause and is fit to show to the user. */
export class FlotillaError extends Error {
  readonly kind: ErrorKind

  constructor(kind: ErrorKind, message: string, options?: ErrorOptions) {
    super(message, options)
    this.name = 'FlotillaError'
    this.kind = kind
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function toErrorData(error: unknown, fallback: ErrorKind = 'internal'): ErrorData {
  return { kind: error instanceof FlotillaError ? error.kind : fallback, message: messageOf(error) }
}

export function fromErrorData({ kind, message }: ErrorData): FlotillaError {
  return new FlotillaError(kind, message)
}
