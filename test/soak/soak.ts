import { assets } from '../support/assets.ts'
import { makeFolders, writeConfig } from '../support/folders.ts'
import type { Figures } from './figures.ts'
import { startModel } from './model.ts'
import { planRounds } from './plan.ts'
import { FIRST_FILES } from './project.ts'
import { Random } from './random.ts'
import { Round } from './round.ts'
import { Witness } from './witness.ts'

/** With one slot, the two local sessions have each other's state saved and restored. */
const SETTINGS = {
  slots: 1,
  threads: 1,
  gpu: false,
  max_output: 16,
  thinking: false,
  titles: false,
  recaps: false,
  notifications: false,
  quick_shortcut: 'off',
}

export interface SoakOptions {
  kills: number
  seed: number
  onRound?(figures: Figures): void
}

/** It needs the built app and a display. The folders of a round with a fault are kept. */
export async function soak({ kills, seed, onRound }: SoakOptions): Promise<Figures> {
  const random = new Random(seed)
  const figures: Figures = { kills: {}, struck: {}, checked: {}, faults: [] }
  for (const [index, kinds] of planRounds(kills, random.fork('plan')).entries()) {
    const folders = makeFolders(FIRST_FILES)
    writeConfig(folders.dataDir, { model: assets.denseTiny, ...SETTINGS })
    const witness = new Witness()
    const model = await startModel(witness, random.fork(`model ${index}`))
    const round = new Round(folders, `${model.url}/v1`, witness, figures)
    await round.run(kinds, random.fork(index)).finally(model.stop)
    figures.faults.push(...[...round.faults].map((fault) => `${fault} (in ${folders.root})`))
    if (round.faults.size === 0) folders.remove()
    onRound?.(figures)
  }
  return figures
}
