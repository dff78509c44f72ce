import { printable } from './plain-text.ts'

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** A command's result, which a script may read. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`)
}

/** For the person alone. */
export function say(text: string): void {
  process.stderr.write(`${printable(text)}\n`)
}
