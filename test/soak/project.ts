/** The files that the sessions change. Each version names the call that made it, so a whole one can be told. */

export const WRITTEN = 'written.txt'
export const EDITED = 'edited.txt'
/** Every command adds its tag to this file, as its first act. */
export const RUNS = 'runs.txt'
/** The edited file's last line. An edit puts its tag before it. */
export const END = 'THE END'

const linesOf = (count: number): string =>
  Array.from({ length: count }, (_, index) => `line ${index} `.padEnd(99, '.').concat('\n')).join('')

const WRITTEN_BODY = linesOf(600)
export const EDITED_BODY: string = linesOf(6_000)

export const writtenBy = (tag: string): string => `${tag}\n${WRITTEN_BODY}${tag}\n`

export const FIRST_FILES: Record<string, string> = {
  [WRITTEN]: writtenBy('t0'),
  [EDITED]: `${EDITED_BODY}${END}\n`,
  [RUNS]: '',
}
