import { MAX_FAULT_CHARS } from '../../shared/help.ts'
import { send } from './bridge.ts'

/** A fault in drawing can come again with every frame. */
const MAX_FAULTS = 20
const logged = new Set<string>()

/** A packaged app has no console, so the log is the only trace of an error in the page. */
export function logFault(error: unknown): void {
  if (!(error instanceof Error)) return
  const cut = (text = ''): string => text.slice(0, MAX_FAULT_CHARS)
  const stack = cut(error.stack)
  if (logged.has(stack) || logged.size >= MAX_FAULTS) return
  logged.add(stack)
  void send({ type: 'help.log-fault', name: cut(error.name), message: cut(error.message), stack })
}
