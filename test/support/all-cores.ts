import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..', '..')

/** The test files that run real weights. A model takes every core, and crawls beside another test. */
export function needingAllCores(pattern: string): string[] {
  return globSync(pattern, { cwd: root })
    .filter((file) => /assets\.smol/.test(readFileSync(join(root, file), 'utf8')))
    .map((file) => file.replaceAll('\\', '/'))
}
