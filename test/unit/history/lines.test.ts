import { applyPatch } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { editorCommand } from '../../../main/workspace/editor.ts'
import { hunksOf, mergeText, patchOf, splitLines } from '../../../main/workspace/history/lines.ts'
import { parseDiff } from '../../../renderer/code/parse-diff.ts'
import { anchorOf, rowOfComment, rowsOf } from '../../../renderer/review/diff-rows.ts'

const SEEDED = { seed: 7, numRuns: 300 }
const text = fc
  .array(fc.constantFrom('a\n', 'b\n', 'c\n', 'd\n', '\n', 'e'), { maxLength: 30 })
  .map((parts) => parts.join(''))
const patch = async (before: string, after: string) =>
  patchOf(splitLines(before), await hunksOf(splitLines(before), splitLines(after)))

test('a patch turns the old text into the new one', async () => {
  const holds = fc.asyncProperty(text, text, async (before, after) => {
    fc.pre(before !== '' && before !== after)
    expect(applyPatch(before, await patch(before, after))).toBe(after)
  })
  await fc.assert(holds, SEEDED)
})

test('a merge in which one side changed nothing, or both the same, gives the other side', async () => {
  const holds = fc.asyncProperty(text, text, async (base, other) => {
    for (const [ours, theirs] of [
      [base, other],
      [other, base],
      [other, other],
    ] as const)
      expect(await mergeText(base, ours, theirs)).toEqual({ text: other, overlap: false })
  })
  await fc.assert(holds, SEEDED)
})

test('changes to different lines both stay, and only changes to the same line overlap', async () => {
  const holds = fc.asyncProperty(fc.nat(9), fc.nat(9), async (mine, theirs) => {
    const file = (change: Record<number, string>) =>
      Array.from({ length: 10 }, (_, at) => change[at] ?? `line ${at}`).join('\r\n')
    expect(await mergeText(file({}), file({ [mine]: 'mine' }), file({ [theirs]: 'theirs' }))).toEqual({
      text: file({ [theirs]: 'theirs', [mine]: 'mine' }),
      overlap: mine === theirs,
    })
  })
  await fc.assert(holds, SEEDED)
})

test('a line added below an open last line is no overlap with a change to that line', async () => {
  expect(await mergeText('a\nb', 'a', 'a\nb\nc')).toEqual({ text: 'a\nc', overlap: false })
})

test('a large file with many scattered changes is compared exactly', async () => {
  const before = Array.from({ length: 20_000 }, (_, at) => `${at}\n`)
  const after = before.map((line, at) => (at % 4 === 0 ? `new ${line}` : line))
  expect(await hunksOf(before, after)).toHaveLength(5_000)
})

test('side by side, each column reads as its own file with its own numbers', async () => {
  const holds = fc.asyncProperty(text, text, async (before, after) => {
    const lines = parseDiff(await patch(before, after))
    const rows = rowsOf(lines, true).filter(({ cells }) => cells.length === 2)
    for (const [side, [file, other]] of (
      [
        [before, 'added'],
        [after, 'removed'],
      ] as const
    ).entries()) {
      const column = rows.filter(({ cells }) => cells[side])
      expect(column.map(({ cells }) => cells[side])).toEqual(
        lines.filter(({ kind, number }) => number && kind !== other),
      )
      for (const { cells, oldNumber } of column)
        expect(file.split('\n')[((side === 0 && oldNumber) || cells[side]?.number || 0) - 1]).toBe(
          cells[side]?.text,
        )
    }
  })
  await fc.assert(holds, SEEDED)
})

test('a comment follows its line when the line moves', () => {
  const anchor = anchorOf({ kind: 'added', number: 1, text: 'b' })
  const rows = rowsOf(parseDiff('@@ -1,0 +1,2 @@\n+a\n+b\n'), false)
  expect(rowOfComment(rows, { id: '1', path: 'x', text: 'Why?', ...anchor })).toBe(1)
})

test.each([
  ['code', ['code', '--goto', '/p/$(x) {line}.sh:7']],
  ['"/my apps/ed" -n', ['/my apps/ed', '-n', '/p/$(x) {line}.sh']],
  ['gvim +{line} {file}', ['gvim', '+7', '/p/$(x) {line}.sh']],
])('the editor %s gets the file as one argument', (setting, command) => {
  expect(editorCommand(setting, '/p/$(x) {line}.sh', 7)).toEqual(command)
})
