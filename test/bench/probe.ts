/** Plain reading and writing on both sides, with flash attention on and off. */
import { type Call, median } from './call.ts'
import { type Conversation, Flotilla, type FlotillaOptions } from './flotilla.ts'
import { type Family, type FlashAttention, type Plan, type Setup, setupOf } from './plan.ts'
import { profileOf, samplingOf } from './profile.ts'
import { Server } from './server.ts'

/** One side with one setting: a freshly loaded model, then one call in each of a few new sessions. */
export interface Trial {
  flashAttention: FlashAttention
  calls: Call[]
  /** Tokens a second. */
  reads: number
  writes: number
  engineMb: number
}

export interface Probe {
  flotilla: Trial[]
  server: Trial[]
  /** The tokens of the opening. */
  opening: number
}

/** How many tokens a workload reads for each that it writes, or the other way round. */
export interface Mix {
  read: number
  write: number
}

export const READING: Mix = { read: 1, write: 0 }
export const WRITING: Mix = { read: 0, write: 1 }

export function fastest(trials: Trial[], { read, write }: Mix): Trial {
  const seconds = ({ reads, writes }: Trial): number => read / reads + write / writes
  return trials.reduce((best, trial) => (seconds(trial) < seconds(best) ? trial : best))
}

function trialOf(flashAttention: FlashAttention, calls: Call[], engineMb: number): Trial {
  const [first] = calls
  const reads = first ? ((first.input - first.cached) * 1000) / first.firstTokenMs : Number.NaN
  return { flashAttention, calls, reads, writes: median(calls.map((call) => call.tokensPerSecond)), engineMb }
}

export async function probe(
  plan: Plan,
  setup: Setup,
  prompts: string[],
  options: FlotillaOptions,
): Promise<Probe> {
  const result: Probe = { flotilla: [], server: [], opening: 0 }
  const sampling = samplingOf(await profileOf(setup.model))
  for (const flashAttention of plan.flashAttention) {
    const conversations: Conversation[] = []
    {
      const settings = {
        ...options.settings,
        flash_attention: flashAttention,
        speculation: false,
        max_turns: 1,
        // The tokens that close a thought at its budget would come in one pass, and flatter the speed.
        thinking: false,
      }
      await using flotilla = await Flotilla.open(setup, { ...options, settings })
      for (const prompt of prompts) conversations.push(flotilla.conversation(await flotilla.start(prompt)))
      const calls = conversations.flatMap((conversation) => conversation.calls)
      result.flotilla.push(trialOf(flashAttention, calls, flotilla.engineMb))
      result.opening = conversations[0]?.opening.length ?? 0
    }
    await using server = await Server.open(setup, flashAttention)
    const calls: Call[] = []
    for (const conversation of conversations) calls.push(...(await server.replay(conversation, sampling)))
    result.server.push(trialOf(flashAttention, calls, server.engineMb))
  }
  return result
}

const PROMPTS = [
  'Explain what this project does.',
  'Find the slowest test.',
  'List what the README leaves out.',
]
const probes = new Map<Family, Promise<Probe>>()

/** Measured once a run, for every workload on that model. */
export function probeFamily(plan: Plan, family: Family): Promise<Probe> {
  const { rounds, tokens } = plan.sizes.decoding
  const measured =
    probes.get(family) ??
    probe(plan, setupOf(plan, family), PROMPTS.slice(0, rounds), { settings: { max_output: tokens } })
  probes.set(family, measured)
  return measured
}
