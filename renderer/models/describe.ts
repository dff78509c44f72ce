import type { LibraryState } from '../../shared/library.ts'
import type { Download, EngineStatus, ModelInMemory } from '../../shared/models.ts'
import { dotted, formatBytes, formatDuration, percent } from '../ui/format.ts'

/** The line under the model's name on the rail. A download comes first: this is all that shows of it there. */
export function describeEngine(
  engine: EngineStatus,
  download: Download | null,
  shortfall?: ModelInMemory['shortfall'],
): string {
  if (download?.state === 'verifying') return 'Checking the download'
  if (download?.state === 'downloading')
    return dotted('Downloading', !!download.total && `${percent(download.done / download.total)}%`)
  if (engine.name === null) return download ? 'Download failed' : 'Choose one to begin'
  const state = describeState(engine, shortfall ? SHORTFALLS[shortfall] : 'Ready')
  return download ? dotted('Download failed', state) : state
}

function describeState({ kind, state, loaded }: EngineStatus, ready: string): string {
  if (kind === 'endpoint') return 'Endpoint'
  if (state === 'loading') return 'Loading'
  if (state === 'unloaded') return 'Loads with the next task'
  return dotted(ready, loaded && describeSlots(loaded))
}

export function describeSlots({ busySlots, slots }: NonNullable<EngineStatus['loaded']>): string {
  return `${busySlots}/${slots} slots`
}

export const SHORTFALLS: Record<NonNullable<ModelInMemory['shortfall']>, string> = {
  gpu: 'GPU failed',
  slots: 'Low memory',
}

export function describeDownload(download: Extract<Download, { state: 'downloading' }>): string {
  const { done, total, bytesPerSecond } = download
  if (done === 0 && total === null) return 'Connecting…'
  const amount = total ? `${formatBytes(done)} of ${formatBytes(total)}` : formatBytes(done)
  if (!bytesPerSecond) return amount
  const left = !!total && `${formatDuration(((total - done) / bytesPerSecond) * 1000)} left`
  return dotted(amount, `${formatBytes(bytesPerSecond)}/s`, left)
}

export function describeMachine({ memoryBytes, gpu, vramBytes }: LibraryState['machine']): string {
  const gb = (bytes: number): string => `${Math.max(1, Math.round(bytes / 2 ** 30))} GB`
  const card = vramBytes ? `a GPU with ${gb(vramBytes)}` : 'a GPU'
  return `This machine has ${gb(memoryBytes)} of memory and ${gpu ? card : 'no GPU that Flotilla recognises'}`
}
