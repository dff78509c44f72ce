/** A rule of dashes or a short table stays below this. */
const MIN_RUN_CHARS = 600
const MIN_REPEATS = 4
const MAX_UNIT_CHARS = 1_000

/** Whether the text ends in one passage, written again and again. */
export function repeatsItself(text: string): boolean {
  const last = text.length - 1
  for (let unit = 1; unit <= MAX_UNIT_CHARS; unit++) {
    const run = Math.max(MIN_RUN_CHARS, unit * MIN_REPEATS)
    if (run > text.length) return false
    let same = 0
    while (same < run - unit && text[last - same] === text[last - same - unit]) same += 1
    if (same === run - unit) return true
  }
  return false
}

/** A file may well hold the same line many times over. */
const WRITING = ['write', 'add', 'edit']

/** The same for a call that is still being written, which the kernel does not see. */
export function callRepeatsItself(tool: string | null, text: string): boolean {
  return tool !== null && !WRITING.includes(tool) && repeatsItself(text)
}
