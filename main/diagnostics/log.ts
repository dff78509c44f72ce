/**
 * What a report may hold of the log. A log's text can quote anybody, so none of it is copied: each entry
 * is written anew from its time, its level, places in Flotilla's own code, and words of the lists below.
 */
import { constants } from 'node:os'
import { FAULT_PHRASES } from '../base/log-text.ts'

const MAX_ENTRIES = 500
const MAX_FRAMES = 6

const PHRASES = [
  'Unhandled',
  'The renderer ended',
  'The renderer is not responding',
  'engine:',
  'library:',
  'The ledger could not be written',
  'A state was not saved',
  'The saved state',
  'Flash attention was not measured',
  'No title was made',
  'No recap was made',
  'A reminder could not be sent',
  "The hand-over's socket failed",
  'The command line cannot hand tasks over',
  "The local API's socket failed",
  'Old calls of the local API were not removed',
  'was not erased',
  'was refused',
  'The engine process ended',
  'A task failed',
  'The page failed',
  ...FAULT_PHRASES,
]

const WORDS = new Set([
  ...Object.keys(constants.errno),
  ...Object.keys(constants.signals),
  ...['Flotilla', 'Sqlite', 'Zod', 'Abort', 'Type', 'Range', 'Syntax', 'Reference'].map(
    (kind) => `${kind}Error`,
  ),
  ...['FULL', 'CORRUPT', 'BUSY', 'READONLY', 'IOERR', 'CANTOPEN', 'NOTADB', 'CONSTRAINT'].map(
    (code) => `SQLITE_${code}`,
  ),
  ...['crashed', 'killed', 'oom', 'abnormal-exit', 'launch-failed', 'integrity-failure', 'memory-eviction'],
])

const HEAD = /^\[(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3})\] \[(error|warn|info)\]/gm
const FRAME = /^\s+at .*[/\\]([\w-]+\.js):(\d{1,6}):(\d{1,7})\)?\r?$/gm

/** The last entries, a line each. `ownFiles` are the names of the app's built files. */
export function logDigest(log: string, ownFiles: readonly string[]): string[] {
  const heads = [...log.matchAll(HEAD)].slice(-MAX_ENTRIES)
  return heads.map(({ index, 1: time, 2: level }, place) => {
    const entry = log.slice(index, heads[place + 1]?.index)
    const known = [
      ...PHRASES.filter((phrase) => entry.includes(phrase)).map((phrase) => phrase.replace(/:$/, '')),
      ...new Set(entry.match(/SQLITE_[A-Z]+|[\w-]+/g)?.filter((word) => WORDS.has(word))),
    ]
    const frames = [...entry.matchAll(FRAME)]
      .filter(([, file = '']) => ownFiles.includes(file))
      .slice(0, MAX_FRAMES)
      .map(([, file, line, column]) => ` at ${file}:${line}:${column}`)
    return `${time} ${level}: ${known.join(' · ') || '(text left out)'}${frames.join('')}`
  })
}
