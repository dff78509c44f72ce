/** Compares and merges texts by line, without holding up the process. */
import { type ArrayChange, diffArrays } from 'diff'

/** The old lines from `start` up to `end` give way to `lines`. */
export interface Hunk {
  start: number
  end: number
  lines: string[]
}

/** So many edits take a few milliseconds. More are found in steps, and past the most all lines count as changed. */
const QUICK_EDITS = 300
const MAX_EDITS = 2_000
const CONTEXT = 3

/** Each line keeps its end. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? []
}

export async function hunksOf(before: string[], after: string[]): Promise<Hunk[]> {
  let head = 0
  let tail = 0
  const most = Math.min(before.length, after.length)
  while (head < most && before[head] === after[head]) head++
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  // A line that only one side has matches nothing, and leaving it out keeps a rewritten file cheap.
  const shared = (lines: string[], other: string[]): number[] => {
    const there = new Set(other.slice(head, other.length - tail))
    return lines.flatMap((line, at) => (at >= head && at < lines.length - tail && there.has(line) ? at : []))
  }
  const [left, right] = [shared(before, after), shared(after, before)]
  const parts = await compare(
    left.map((at) => before[at] ?? ''),
    right.map((at) => after[at] ?? ''),
  )

  const hunks: Hunk[] = []
  let [start, from, inLeft, inRight] = [head, head, 0, 0]
  function match(end = 0, to = 0): void {
    if (end > start || to > from) hunks.push({ start, end, lines: after.slice(from, to) })
    ;[start, from] = [end + 1, to + 1]
  }
  for (const { count, added, removed } of parts) {
    if (added) inRight += count
    else if (removed) inLeft += count
    else for (let line = 0; line < count; line++) match(left[inLeft++], right[inRight++])
  }
  match(before.length - tail, after.length - tail)
  return hunks
}

async function compare(left: string[], right: string[]): Promise<ArrayChange<string>[]> {
  const slowly = (): Promise<ArrayChange<string>[] | undefined> =>
    new Promise((callback) => diffArrays(left, right, { maxEditLength: MAX_EDITS, callback }))
  if (left.length === 0 || right.length === 0) return []
  return diffArrays(left, right, { maxEditLength: QUICK_EDITS }) ?? (await slowly()) ?? []
}

/** Gives `theirs` the changes that lead from `ancestor` to `ours`. Where both changed the same lines, ours hold. */
export async function mergeText(
  ancestor: string,
  ours: string,
  theirs: string,
): Promise<{ text: string; overlap: boolean }> {
  // The last line's end is merged apart, or a line added below it would count as a change to it.
  const isOpen = (text: string): boolean => text !== '' && !text.endsWith('\n')
  const lineEnd = ancestor.includes('\r\n') ? '\r\n' : '\n'
  const linesOf = (text: string): string[] => splitLines(isOpen(text) ? text + lineEnd : text)
  const base = linesOf(ancestor)
  const own = await hunksOf(base, linesOf(ours))
  const others = await hunksOf(base, linesOf(theirs))

  let overlap = false
  let first = 0
  const kept = others.filter((other) => {
    while ((own[first]?.end ?? Number.POSITIVE_INFINITY) < other.start) first++
    for (let at = first, hunk = own[at]; hunk && hunk.start <= other.end; hunk = own[++at]) {
      if (!collide(hunk, other)) continue
      overlap ||= JSON.stringify(hunk) !== JSON.stringify(other)
      return false
    }
    return true
  })

  let text = ''
  let at = 0
  for (const { start, end, lines } of [...own, ...kept].sort((a, b) => a.start - b.start || a.end - b.end)) {
    text += base.slice(at, start).join('') + lines.join('')
    at = end
  }
  text += base.slice(at).join('')
  const open = isOpen(ours) === isOpen(ancestor) ? isOpen(theirs) : isOpen(ours)
  return { text: open ? text.replace(/\r?\n$/, '') : text, overlap }
}

/** Neighbours do not collide. Two insertions at one place do, since their order is unknown. */
function collide(a: Hunk, b: Hunk): boolean {
  return (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end)
}

/** Unified hunks with no file header. */
export function patchOf(before: string[], hunks: Hunk[]): string {
  const signed = (sign: string, lines: string[]): string =>
    lines
      .map((line) => sign + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`))
      .join('')
  const groups: Hunk[][] = []
  for (const [index, hunk] of hunks.entries()) {
    const previous = hunks[index - 1]
    if (previous && hunk.start - previous.end <= 2 * CONTEXT) groups.at(-1)?.push(hunk)
    else groups.push([hunk])
  }
  let patch = ''
  let shift = 0
  for (const group of groups) {
    const from = Math.max(0, (group[0]?.start ?? 0) - CONTEXT)
    let [at, grown, body] = [from, 0, '']
    for (const { start, end, lines } of group) {
      body +=
        signed(' ', before.slice(at, start)) + signed('-', before.slice(start, end)) + signed('+', lines)
      grown += lines.length - (end - start)
      at = end
    }
    const below = before.slice(at, at + CONTEXT)
    const length = at + below.length - from
    patch += `@@ -${from + 1},${length} +${from + shift + 1},${length + grown} @@\n${body}${signed(' ', below)}`
    shift += grown
  }
  return patch
}
