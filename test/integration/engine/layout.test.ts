import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { getLlama, type LlamaContextSequence, type Token } from 'node-llama-cpp'
import { expect, onTestFinished, test } from 'vitest'
import { layoutOf, rearrange } from '../../../main/engine/local/state/layout.ts'
import { assets } from '../../support/assets.ts'

const tokens = Array.from({ length: 150 }, (_, index) => (100 + index * 7) as Token)

async function likeliest(sequence: LlamaContextSequence): Promise<[Token, number]> {
  const generateNext = { token: true, confidence: true }
  const [result] = await sequence.controlledEvaluate([[99 as Token, { generateNext }]])
  return [result?.next.token as Token, result?.next.confidence ?? Number.NaN]
}

test.each([
  ['dense', () => assets.denseTiny],
  ['hybrid', () => assets.hybridTiny],
  ['sliding-window', () => assets.gemmaTiny],
])(
  'a %s state goes on alike with other slots and flash attention, and comes back byte for byte',
  async (_kind, path) => {
    const folder = mkdtempSync(join(tmpdir(), 'flotilla-layout-'))
    const llama = await getLlama({ gpu: false, build: 'never', maxThreads: 1, logger: () => {} })
    onTestFinished(async () => {
      await llama.dispose()
      rmSync(folder, { recursive: true })
    })
    const [saved = '', moved = '', back = '', again = ''] = ['a', 'b', 'c', 'd'].map((name) =>
      join(folder, name),
    )
    const model = await llama.loadModel({ modelPath: path() })
    const wide = await model.createContext({ contextSize: 512, sequences: 3, flashAttention: false })
    const narrow = await model.createContext({ contextSize: 256, sequences: 1, flashAttention: true })
    const [first, second] = [wide.getSequence(), wide.getSequence()]
    const other = narrow.getSequence()
    await second.evaluateWithoutGeneratingNewTokens(tokens)
    await second.saveStateToFile(saved)

    expect(await rearrange(saved, layoutOf(wide), moved)).toBe(false)
    expect(await rearrange(saved, layoutOf(narrow), moved)).toBe(true)
    await other.loadStateFromFile(moved, { acceptRisk: true })
    await other.saveStateToFile(moved)
    expect(await rearrange(moved, layoutOf(wide), back)).toBe(true)
    await first.loadStateFromFile(saved, { acceptRisk: true })
    await first.saveStateToFile(again)
    expect(readFileSync(back).equals(readFileSync(again))).toBe(true)

    const [token, confidence] = await likeliest(second)
    const [otherToken, otherConfidence] = await likeliest(other)
    expect(otherToken).toBe(token)
    expect(otherConfidence / confidence).toBeCloseTo(1, 1)
  },
)
