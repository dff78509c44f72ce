import { join } from 'node:path'
import { root } from '../setup/paths.ts'
import { attach } from '../setup/process.ts'

export function run(args: string[]): Promise<number> {
  return attach(process.execPath, [join(root, 'test', 'soak', 'main.ts'), ...args])
}
