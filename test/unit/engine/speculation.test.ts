import fc from 'fast-check'
import { expect, test } from 'vitest'
import { endsInFreeString, freeArguments } from '../../../main/engine/local/speculation/free-string.ts'
import { lookUp, sourcesOf } from '../../../main/engine/local/speculation/lookup.ts'
import { Payoff } from '../../../main/engine/local/speculation/payoff.ts'
import { jsonEscaped } from '../../../main/engine/profiles/json-call.ts'
import { TOOL_SPECS } from '../../../main/tools/built-in.ts'

const bytes = (text: string) => Buffer.from(text).toString('latin1')

test('a draft continues a file as the profile escapes it, from the longest match', () => {
  const text = 'first: print("same words") one\nsecond: print("same words") two\n'
  const sources = sourcesOf(
    [{ id: '', role: 'tool', callId: '', name: 'read', status: 'ok', text }],
    jsonEscaped,
  )
  expect(lookUp('"content": "first: print(\\"same words\\")', sources, 12)).toBe(' one\\nsecond')
  expect(lookUp('It says print("same words")', sources, 4)).toBe(' two')
  expect(lookUp('Nothing like it at all', sources, 4)).toBe('')
  expect(lookUp('abcdefghijkl-MORE-abcdefghijkl', [], 5)).toBe('-MORE')
})

test('the grammar may be passed by exactly between the characters of a free argument', () => {
  const free = freeArguments(TOOL_SPECS)
  const character = fc.constantFrom('a', ' ', '"', '\\', '\n', 'é', '👋', '\u0001', ':', '{')
  fc.assert(
    fc.property(fc.array(character), fc.array(character), (path, content) => {
      let reply = ''
      const allowed = new Set<number>()
      const addFree = (characters: string[]) => {
        for (const next of ['', ...characters]) {
          reply += bytes(jsonEscaped(next))
          allowed.add(reply.length)
        }
      }
      reply += '<tool_call>[{"name": "write", "arguments": {"path": "'
      addFree(path)
      reply += '", "action": "list", "content": "'
      addFree(content)
      reply += '"}}]</tool_call>'
      const found = Array.from({ length: reply.length + 1 }, (_, end) => end).filter((end) =>
        endsInFreeString(reply.slice(0, end), free),
      )
      expect(found).toEqual([...allowed])
    }),
    { seed: 20_261_225, numRuns: 300 },
  )
})

/** The time for 2,000 tokens, where a plain step takes 1 and a guess is right or wrong as given. */
function timeWith(right: boolean, cost: (drafted: number) => number): number {
  const payoff = new Payoff()
  let time = 0
  for (let tokens = 0; tokens < 2000; ) {
    const drafted = payoff.draftLength()
    const gained = drafted > 0 && right ? drafted + 1 : 1
    if (drafted > 0) payoff.speculativeStep(right, gained, cost(drafted))
    else payoff.plainStep(1)
    time += drafted > 0 ? cost(drafted) : 1
    tokens += gained
  }
  return time / 2000
}

test('speculation stays on where it pays, and costs next to nothing where it does not', () => {
  expect(timeWith(true, (drafted) => 1 + drafted / 4)).toBeLessThan(0.3)
  expect(timeWith(false, () => 6)).toBeLessThan(1.02)
  expect(timeWith(true, (drafted) => 2 * (drafted + 1))).toBeLessThan(1.1)
})

test('a guess spells line ends as the reply has spelled them', () => {
  const text = 'the first line\nthe second line\nthe third line'
  const sources = sourcesOf([{ id: '', role: 'user', source: 'prompt', text }], (same) => same, jsonEscaped)
  expect(lookUp('the first line\nthe second line', sources, 99)).toBe('\nthe third line')
  expect(lookUp('the first line\\nthe second line', sources, 99)).toBe('\\nthe third line')
})
