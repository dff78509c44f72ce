export interface DiffLine {
  kind: 'hunk' | 'added' | 'removed' | 'same' | 'remark'
  text: string
  /** In the old file for a removed line, else in the new one. */
  number: number | null
}

/** Reads unified hunks that have no file header. */
export function parseDiff(patch: string): DiffLine[] {
  if (patch === '') return []
  let before = 0
  let after = 0
  return patch
    .replace(/\n$/, '')
    .split('\n')
    .map((raw): DiffLine => {
      const line = raw.replace(/\r$/, '')
      const text = line.slice(1)
      const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line)
      if (hunk) {
        before = Number(hunk[1])
        after = Number(hunk[2])
        return { kind: 'hunk', text: line, number: null }
      }
      if (line.startsWith('+')) return { kind: 'added', text, number: after++ }
      if (line.startsWith('-')) return { kind: 'removed', text, number: before++ }
      if (line !== '' && !line.startsWith(' '))
        return { kind: 'remark', text: line.replace(/^\\ /, ''), number: null }
      before++
      return { kind: 'same', text, number: after++ }
    })
}
