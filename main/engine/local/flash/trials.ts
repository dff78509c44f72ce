/** What has been measured of flash attention on one model, device and count of threads. */

import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { sha256 } from '../../../base/bytes.ts'

/** Milliseconds for each token: of a long stretch of prompt, of a short one, and of a reply. */
const costsSchema = z.object({
  long: z.number().positive(),
  short: z.number().positive(),
  write: z.number().positive(),
})
const trialSchema = z.object({ at: z.number(), depth: z.number(), on: costsSchema, off: costsSchema })
export type Costs = z.infer<typeof costsSchema>
export type Trial = z.infer<typeof trialSchema>

/** The tokens of each kind in an agent's usual turn: a tool's result, its odd ends, and a thought with a call. */
const TURN: Costs = { long: 128, short: 32, write: 128 }
/** The middle one of so many trials decides, so that one disturbed trial does not. */
const KEPT = 3
/** Within this share, the two are as fast as a trial can tell. Flash attention then wins, since it takes less memory. */
const TIE = 0.03
const STALE_MS = 7 * 24 * 60 * 60_000

export function trialsFile(folder: string, device: string, threads: number): string {
  const key = sha256(`${device} ${threads}`).slice(0, 12)
  return join(folder, `flash-${key}.json`)
}

/** A file that is missing or damaged holds none. */
export async function readTrials(path: string): Promise<Trial[]> {
  try {
    return z.array(trialSchema).parse(JSON.parse(await readFile(path, 'utf8')))
  } catch {
    return []
  }
}

/** Resolves with the trials that now count. */
export async function addTrial(path: string, trial: Trial): Promise<Trial[]> {
  const trials = [...(await readTrials(path)), trial].slice(-KEPT)
  await writeFile(path, JSON.stringify(trials))
  return trials
}

export function wantsTrial(trials: Trial[], now: number): boolean {
  return trials.length < KEPT || trials.some(({ at }) => Math.abs(now - at) > STALE_MS)
}

export function turnMs({ long, short, write }: Costs): number {
  return long * TURN.long + short * TURN.short + write * TURN.write
}

export function fasterOf(trials: Trial[]): 'on' | 'off' | null {
  if (trials.length === 0) return null
  const leads = trials.map(({ on, off }) => Math.log(turnMs(off) / turnMs(on))).sort((a, b) => a - b)
  const twice = (leads[(leads.length - 1) >> 1] ?? 0) + (leads[leads.length >> 1] ?? 0)
  return twice / 2 > -TIE ? 'on' : 'off'
}
