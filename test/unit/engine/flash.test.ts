import type { LlamaContextSequence, Token } from 'node-llama-cpp'
import { expect, onTestFinished, test, vi } from 'vitest'
import { fasterOf, type Trial, wantsTrial } from '../../../main/engine/local/flash/trials.ts'
import { Passes } from '../../../main/engine/local/passes.ts'
import { PromptReader } from '../../../main/engine/local/read-prompt.ts'
import type { Slot } from '../../../main/engine/local/slots.ts'

const DAY = 24 * 60 * 60_000

/** From tokens a second: of long chunks, short chunks and replies. */
function trial(on: number[], off: number[], at = 0): Trial {
  const costs = ([long = 1, short = 1, write = 1]: number[]) => ({
    long: 1000 / long,
    short: 1000 / short,
    write: 1000 / write,
  })
  return { at, depth: 900, on: costs(on), off: costs(off) }
}

const DENSE = trial([92, 48, 20.5], [79, 73, 23.8])
const DISTURBED = trial([92, 48, 20.5], [20, 20, 5])

test('the setting that makes a usual turn shorter is chosen, and flash attention in a tie', () => {
  expect(fasterOf([])).toBeNull()
  expect(fasterOf([DENSE])).toBe('off')
  expect(fasterOf([trial([38, 30, 10], [36, 34, 13.2])])).toBe('off')
  expect(fasterOf([trial([86, 72, 23.5], [82, 78, 23.8])])).toBe('on')
})

test('a disturbed trial is outvoted, and trials are made again when they are a week old', () => {
  expect(fasterOf([DISTURBED])).toBe('on')
  expect(wantsTrial([DISTURBED, DENSE], DAY)).toBe(true)
  expect(fasterOf([DISTURBED, DENSE, DENSE])).toBe('off')
  expect(wantsTrial([DISTURBED, DENSE, DENSE], DAY)).toBe(false)
  expect(wantsTrial([DISTURBED, DENSE, DENSE], 8 * DAY)).toBe(true)
})

/** Reads at 64 tokens a second. Gives each chunk's length, and 0 for a pass that is left to the streams. */
async function passesOf(
  count: number,
  options: { flashAttention: boolean; streams: number; reply: boolean },
) {
  let now = 0
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now)
  onTestFinished(() => clock.mockRestore())
  const lengths: number[] = []
  const passes = new Passes()
  passes.streams = options.streams
  const run = passes.run.bind(passes)
  passes.run = (slot, evaluate) => {
    lengths.push(0)
    return run(slot, evaluate)
  }
  const sequence = {
    context: { flashAttention: options.flashAttention, batchSize: 512 },
    async evaluateWithoutGeneratingNewTokens({ length }: Token[]) {
      lengths[lengths.length - 1] = length
      now += (length * 1000) / 64
    },
  }
  const slot = { index: 0, sequence } as Slot<LlamaContextSequence>
  await new PromptReader(passes).read(slot, Array(count).fill(1), async () => true, options.reply)
  return lengths
}

test('beside a stream, flash attention reads whole tiles and leaves the stream its passes', async () => {
  const beside = { streams: 1, reply: false }
  expect(await passesOf(170, { ...beside, flashAttention: true })).toEqual([65, 0, 0, 0, 65, 0, 0, 0, 40])
  expect(await passesOf(56, { ...beside, flashAttention: false })).toEqual([8, 16, 16, 16])
})

test("a prompt's short end is left for the pass that begins the reply", async () => {
  const alone = { streams: 0, flashAttention: true }
  expect(await passesOf(140, { ...alone, reply: true })).toEqual([64, 64])
  expect(await passesOf(140, { ...alone, reply: false })).toEqual([64, 64, 12])
})
