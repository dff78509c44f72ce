import type { Obstacle } from '../../../shared/sandbox.ts'
import type { Environment } from './environment.ts'

export interface Ending {
  command: string
  /** The end of the output. */
  output: string
  failed: boolean
}

export interface Finding {
  obstacle: Obstacle
  /** For the model and the user alike. */
  text: string
}

/** One command's place in a sandbox. */
export interface Enclosure {
  /** The words to put before the shell. */
  wrapper: string[]
  env: Environment
  /** Once the shell has ended: what the sandbox kept from it, if anything. */
  review(ending: Ending): Promise<Finding | null>
  /** Once none of its processes is left. It never rejects. */
  release(): Promise<void>
}

export type Enclose = (env: Environment) => Promise<Enclosure>
