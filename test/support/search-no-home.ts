import { join } from 'node:path'

/** Keeps the library of every test, and of every process that one starts, out of the real home folder. */
export function searchNoHome(): void {
  process.env.FLOTILLA_SEARCH_HOME = join(import.meta.dirname, 'no-home')
}
