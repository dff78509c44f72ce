import { FlashTuner } from './flash/tuner.ts'
import { loadModel } from './load-model.ts'
import { Passes } from './passes.ts'
import type { FromWorker, LoadOptions } from './protocol.ts'
import { PromptReader } from './read-prompt.ts'
import type { Workshop } from './run-turn.ts'
import { Slots } from './slots.ts'
import { Payoff } from './speculation/payoff.ts'
import { SavedStates } from './state/saved-states.ts'
import { SlotStates } from './state/slot-states.ts'
import { cpuSample, ThreadGovernor } from './threads.ts'

export interface OpenWorkshop extends Workshop {
  states: SlotStates
  governor: ThreadGovernor
  tuner: FlashTuner
}

export async function openWorkshop(
  options: LoadOptions,
  stateDir: string,
  send: (message: FromWorker) => void,
): Promise<OpenWorkshop> {
  const start = cpuSample()
  const loaded = await loadModel(options, stateDir, (fraction, gpu) =>
    send({ type: 'loading', fraction, gpu }),
  )
  // Checkpoints that last are on disk. The one in memory is for stepping back from a wrong guess.
  const sequences = Array.from({ length: loaded.info.slots }, () =>
    loaded.context.getSequence({ checkpoints: { interval: false, max: 1 } }),
  )
  const slots = new Slots(sequences, (busy) => send({ type: 'slots', busy }))
  const saved = await SavedStates.open(loaded.stateFolder, options.saved_state_gb * 1e9, loaded.info.window)
  const passes = new Passes()
  return {
    loaded,
    slots,
    passes,
    states: new SlotStates(slots.all, saved),
    reader: new PromptReader(passes),
    payoff: options.speculation ? new Payoff() : null,
    governor: new ThreadGovernor(loaded.llama, start),
    tuner: new FlashTuner(loaded, saved, (faster) => send({ type: 'measured', faster })),
  }
}
