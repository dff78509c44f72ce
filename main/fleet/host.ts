import type { ModelSettings } from '../../shared/library.ts'
import type { ModelChoice } from '../../shared/models.ts'
import type { Push } from '../../shared/pushes.ts'
import type { Settings } from '../../shared/settings.ts'
import type { Engine } from '../engine/engine.ts'
import type { EngineChoice, Engines, UseOptions } from '../engine/engines.ts'
import type { Gate } from '../engine/gate.ts'
import type { Bundled } from '../extensions/bundled.ts'
import type { McpServers } from '../extensions/mcp/servers.ts'
import type { ImageReader, VisionHost } from '../images/reader.ts'
import type { ImageStore } from '../images/store.ts'
import type { Spend } from '../limits/spend.ts'
import type { Store } from '../store/store.ts'
import type { Battery } from './battery.ts'
import type { Histories } from './histories.ts'
import type { Worktrees } from './worktrees.ts'

export type FleetEvent = Extract<
  Push,
  { type: 'row' | 'row-removed' | 'event' | 'progress' | 'jobs' | 'child-asks' | 'tools' }
>

/** What a fleet needs of the process that owns it. */
export interface FleetHost {
  store: Store
  dataDir: string
  vision?: VisionHost
  /** Milliseconds since the epoch. */
  now(): number
  /** Milliseconds on a clock that only goes forward. */
  monotonic(): number
  /** `error` says why the settings cannot be relied on. */
  settings(): { settings: Settings; error: string | null }
  /** What the library has for this model in place of the app's settings. */
  modelSettings?(choice: ModelChoice): ModelSettings
  withEngine<Value>(
    choice: EngineChoice,
    work: (engine: Engine) => Promise<Value>,
    options?: UseOptions,
  ): Promise<Value>
  engines: Pick<Engines, 'setPaused' | 'setShown' | 'forget'>
  bundled?: Bundled
  /** Writes to the app's log, which must get no word of a conversation. */
  log?(text: string): void
}

/** What a session needs of its fleet. */
export interface SessionHost extends FleetHost {
  gate: Gate
  battery: Battery
  spend: Spend
  histories: Histories
  images: ImageStore
  reader: ImageReader
  worktrees: Worktrees
  mcp: McpServers
  asleepAfterMs(): number
  publish(event: FleetEvent): void
}
