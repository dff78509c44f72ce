import { messageOf } from '../../../../shared/errors.ts'
import type { LoadedModel } from '../load-model.ts'
import type { SavedStates } from '../state/saved-states.ts'
import { type CpuSample, cpuSample, freeThreads } from '../threads.ts'
import { runTrial, TRIAL_TOKENS } from './run-trial.ts'
import { addTrial, fasterOf, readTrials, trialsFile, wantsTrial } from './trials.ts'

/** The depths that a trial may run at. A shallower one shows no difference, and a deeper one takes too much memory. */
const LEAST_DEPTH = 256
const MOST_DEPTH = 4_096
/** How often one load begins a trial that may come to nothing. */
const ATTEMPTS = 5

/** Measures flash attention once in a load, while the model and the machine are idle. The next load follows it. */
export class FlashTuner {
  readonly #loaded: LoadedModel
  readonly #saved: SavedStates
  readonly #onMeasured: (faster: 'on' | 'off' | null) => void
  #attempts: number

  constructor(loaded: LoadedModel, saved: SavedStates, onMeasured: (faster: 'on' | 'off' | null) => void) {
    this.#loaded = loaded
    this.#saved = saved
    this.#onMeasured = onMeasured
    this.#attempts = loaded.info.flashAttention.auto ? ATTEMPTS : 0
  }

  /** `since`: when the model fell idle. It never rejects. */
  async whileIdle(since: CpuSample, signal: AbortSignal): Promise<void> {
    const { llama, model, info, stateFolder } = this.#loaded
    const quiet = (from: CpuSample): boolean => freeThreads(from, cpuSample(), info.threads) === info.threads
    const path = trialsFile(stateFolder, info.device, info.threads)
    const state = this.#saved.longest(Math.min(MOST_DEPTH, model.trainContextSize - TRIAL_TOKENS))
    if (this.#attempts === 0 || state === undefined || state.tokens.length < LEAST_DEPTH) return
    if (!wantsTrial(await readTrials(path), Date.now()) || signal.aborted || !quiet(since)) return
    this.#attempts -= 1
    try {
      // The governor may have left it lower.
      llama.maxThreads = info.threads
      const start = cpuSample()
      const trial = await runTrial(model, this.#saved, state, signal)
      if (trial === null || !quiet(start)) return
      this.#attempts = 0
      this.#onMeasured(fasterOf(await addTrial(path, trial)))
    } catch (error) {
      console.error(`Flash attention was not measured: ${messageOf(error)}`)
    }
  }
}
