const TICK_MS = 100

/**
 * For a dialog that has no window. On Linux its answer is handed over only when something else wakes the process,
 * which can take half a minute (github.com/electron/electron/issues/51049).
 */
export function awakeFor<Answer>(asked: Promise<Answer>): Promise<Answer> {
  const ticks = setInterval(() => undefined, TICK_MS)
  return asked.finally(() => clearInterval(ticks))
}
