import { setTimeout } from 'node:timers/promises'
import { LONG } from '../../support/many-sessions.ts'
import { proportionalMb } from '../app/process-tree.ts'
import { Samples } from '../app/samples.ts'
import { open, SIZES, type Stage } from '../app/stage.ts'
import type { Result } from '../report.ts'

const SETTLE_MS = 2000
const MAX_ROUNDS = 3

/** With no model, beside an empty window. One app runs at a time, or they would share their pages. */
export async function appMemory(stage: Stage): Promise<Result> {
  const samples = new Samples()
  for (let round = 0; round < Math.min(stage.rounds, MAX_ROUNDS); round++) {
    {
      await using empty = (await stage.launchEmpty()).app
      await setTimeout(SETTLE_MS)
      samples.add('launched', 'empty', proportionalMb(empty.pid))
    }
    for (const size of SIZES) {
      await using app = (await stage.launch(size)).app
      await setTimeout(SETTLE_MS)
      samples.add('launched', size, proportionalMb(app.pid))
      await open(app, LONG)
      await setTimeout(SETTLE_MS)
      samples.add('long session open', size, proportionalMb(app.pid))
    }
  }
  return {
    rows: Object.keys(samples.all).flatMap((measure) =>
      SIZES.map((size) => ({
        measure: `${measure}, ${size}`,
        unit: 'MB',
        flotilla: samples.median(measure, size),
        against: ['empty window', samples.median('launched', 'empty')],
        target: { atMost: 1.5 },
      })),
    ),
    notes: ['The proportional set size (PSS) of the whole process tree, 2 s after each step.'],
    details: samples.all,
  }
}
