import { resolveDataDir } from '../settings/data-dir.ts'
import { describeRepair, isSound, repairDatabase } from '../store/repair.ts'

/** `flotilla repair`. A sound database is left alone. */
export function repair({ dataDir: flag }: { dataDir?: string }): void {
  const dataDir = resolveDataDir(flag)
  const lines = isSound(dataDir)
    ? ['The database is sound, so nothing was changed.']
    : describeRepair(repairDatabase(dataDir))
  process.stdout.write(`${lines.join('\n')}\n`)
}
