/** How much of a running command's output shows under its folded line. */
export const TAIL_LINES = 5

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes start with Escape
const TERMINAL_CODE = /\x1b\[[0-?]*[ -/]*[@-~]/g

/** A command's output as a terminal would leave it: no colour codes, and only the last state of a redrawn line. */
export function plainOutput(text: string): string {
  return text
    .replace(TERMINAL_CODE, '')
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .trimEnd()
}

export function lastLines(text: string, count: number): string {
  return text.split('\n').slice(-count).join('\n')
}
