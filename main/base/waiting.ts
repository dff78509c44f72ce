/** `setTimeout` fires at once for anything longer. */
export const MAX_TIMER_MS = 2 ** 31 - 1

/** Rejects as soon as the signal aborts. The work itself goes on. */
export async function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  const aborted = Promise.withResolvers<never>()
  const abort = (): void => aborted.reject(signal.reason)
  if (signal.aborted) abort()
  signal.addEventListener('abort', abort)
  try {
    return await Promise.race([aborted.promise, work])
  } finally {
    signal.removeEventListener('abort', abort)
  }
}

/** Gives `late` when the work takes longer than `ms`. */
export async function within<Value>(work: Promise<Value>, ms: number): Promise<Value | 'late'> {
  const late = Promise.withResolvers<'late'>()
  // Unreferenced, since an abort can leave this wait behind.
  const timer = setTimeout(late.resolve, Math.min(Math.max(ms, 0), MAX_TIMER_MS), 'late').unref()
  try {
    return await Promise.race([work, late.promise])
  } finally {
    clearTimeout(timer)
  }
}
