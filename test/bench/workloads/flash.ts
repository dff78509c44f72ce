import { globSync } from 'node:fs'
import { basename, join } from 'node:path'
import { type Costs, readTrials, turnMs } from '../../../main/engine/local/flash/trials.ts'
import { lastOf } from '../call.ts'
import { Flotilla } from '../flotilla.ts'
import { setupOf } from '../plan.ts'
import { figure, type Row, type Workload } from '../report.ts'

const rates = ({ long, short, write }: Costs): string =>
  `reads ${figure(1000 / long)} (${figure(1000 / short)} in short chunks), writes ${figure(1000 / write)}`

/** What the app measures and chooses by itself, when it is left idle after one task. */
export const flash: Workload = {
  perModel: false,
  async run(plan) {
    const { models, rewrite } = plan.sizes
    const rows: Row[] = []
    const notes: string[] = []
    for (const model of [models.dense, models.hybrid, rewrite.model]) {
      const setup = { ...setupOf(plan, 'dense'), model, slots: 1 }
      await using flotilla = await Flotilla.open(setup, { settings: { max_turns: 1, max_output: 8 } })
      await flotilla.start('Explain what this project does.')
      const chosen = await flotilla.measuredFlashAttention()
      const other = chosen === 'on' ? 'off' : 'on'
      const [file = ''] = globSync(join(flotilla.folders.dataDir, 'states', '*', 'flash-*.json'))
      const trial = lastOf(await readTrials(file))
      const name = basename(model, '.gguf')
      rows.push({
        measure: `${name}: ${chosen}`,
        unit: 'ms a turn',
        flotilla: turnMs(trial[chosen]),
        against: [other, turnMs(trial[other])],
      })
      notes.push(`${name}, ${trial.depth} tokens deep. On: ${rates(trial.on)}. Off: ${rates(trial.off)}`)
    }
    return { rows, notes }
  },
}
