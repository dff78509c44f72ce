import { setTimeout } from 'node:timers/promises'
import { LONG, RARE_WORD, SHORT } from '../../support/many-sessions.ts'
import { painted, searchAlone, searchInPalette } from '../app/page.ts'
import { Samples } from '../app/samples.ts'
import { open, SIZES, type Size, type Stage } from '../app/stage.ts'
import type { Result } from '../report.ts'

const QUERIES = { rare: RARE_WORD, common: 'function', 'no hit': 'parser_handlers' }
const REPEATS = 5
/** Between two steps, so that one does not pay for what the last left to do. */
const REST_MS = 400

async function round(stage: Stage, size: Size, samples: Samples): Promise<void> {
  const launched = await stage.launch(size)
  await using app = launched.app
  samples.add('launch to rail', size, launched.ms)
  await setTimeout(REST_MS)
  samples.add('switch, first', size, await open(app, LONG))
  await setTimeout(REST_MS)
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    await open(app, SHORT)
    await setTimeout(REST_MS / 2)
    samples.add('switch, again', size, await open(app, LONG))
  }
  await app.inMain(
    ({ electron }) => void electron.Menu.getApplicationMenu()?.getMenuItemById('search')?.click(),
  )
  await app.inPage(painted, { selector: '.palette input' })
  await setTimeout(REST_MS)
  for (const [name, query] of Object.entries(QUERIES))
    samples.add(`search, ${name}`, size, await app.inPage(searchInPalette, query))
  for (let repeat = 0; repeat < REPEATS; repeat++)
    for (const [name, query] of Object.entries(QUERIES))
      samples.add(`query alone, ${name}`, size, await app.inPage(searchAlone, query))
}

/** Launching, switching and searching, at ten times the usual size beside the usual size. */
export async function appSpeed(stage: Stage): Promise<Result> {
  const samples = new Samples()
  for (let number = 0; number < stage.rounds; number++)
    for (const size of number % 2 === 0 ? SIZES : SIZES.toReversed()) await round(stage, size, samples)
  return {
    rows: Object.keys(samples.all).map((measure) => ({
      measure,
      unit: 'ms',
      flotilla: samples.median(measure, 'tenfold'),
      against: ['at a tenth', samples.median(measure, 'usual')],
      target: measure.startsWith('query') ? undefined : { atMost: 1.3 },
    })),
    notes: [
      'A search includes the 120 ms that the palette waits for the next key. The query alone does not.',
    ],
    details: samples.all,
  }
}
