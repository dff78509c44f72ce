/** `sessions` and `show`. They only read, so they work beside the folder's owner. */

import { FlotillaError } from '../../shared/errors.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import { EMPTY_SESSION } from '../../shared/session-state.ts'
import { applyToTranscript, type TranscriptItem, waitingItems } from '../../shared/transcript.ts'
import { exportJson } from '../fleet/export.ts'
import { marksOfApp } from '../handover/client.ts'
import { resolveDataDir } from '../settings/data-dir.ts'
import { SettingsFile } from '../settings/settings-file.ts'
import { openDatabaseToRead } from '../store/database.ts'
import { diagnose } from '../store/faults.ts'
import { currentOwner } from '../store/owner.ts'
import { Store } from '../store/store.ts'
import { itemText, printable, printableJson } from './plain-text.ts'
import { type Summary, summarise } from './summaries.ts'

interface Options {
  dataDir?: string
  json?: boolean
}

const MINUTE_MS = 60_000

export function listSessions(options: Options): Promise<void> {
  return reading(options, (sessions) => {
    if (options.json) print(printableJson(sessions, 2))
    else if (sessions.length > 0) print(printable(treeLines(sessions, null, '').join('\n')))
    else process.stderr.write('There are no sessions yet. Start one with: flotilla run "your task"\n')
  })
}

export function showSession(id: string, options: Options): Promise<void> {
  return reading(options, (sessions, store) => {
    const summary = sessions.find((session) => session.id === id)
    if (!store || !summary)
      throw new FlotillaError('input', `There is no session ${id}. "flotilla sessions" lists them.`)
    const events = store.events(id)
    if (options.json) {
      print(printableJson({ ...summary, ...exportJson(id, events) }, 2))
      return
    }
    const { notes } = events.reduce(applyToSession, EMPTY_SESSION)
    const items = events.reduce<readonly TranscriptItem[]>(applyToTranscript, []).concat(waitingItems(notes))
    const heading = [`# ${summary.title}`, summary.project].filter(Boolean).join('\n')
    print(printable([heading, ...items.map(itemText)].join('\n\n')))
  })
}

function treeLines(sessions: Summary[], under: string | null, indent: string): string[] {
  return sessions
    .filter(({ parent }) => parent === under)
    .flatMap(({ id, mark, title, project }) => [
      `${id}  ${mark.padEnd(9)}  ${indent}${title}${under === null && project ? `  (${project})` : ''}`,
      ...treeLines(sessions, id, `${indent}  `),
    ])
}

async function reading(
  options: Options,
  read: (sessions: Summary[], store: Store | null) => void,
): Promise<void> {
  const dataDir = resolveDataDir(options.dataDir)
  const marks = await marksOfApp(dataDir)
  const restedSince = Date.now() - new SettingsFile(dataDir).read().settings.asleep_minutes * MINUTE_MS
  const db = openDatabaseToRead(dataDir)
  try {
    const store = db && new Store(db)
    // An owner that starts or ends during the reading has not died.
    const ownedBefore = currentOwner(dataDir) !== null
    const stored = store?.sessions() ?? []
    const owned = ownedBefore || currentOwner(dataDir) !== null
    read(summarise(stored, { owned, marks, restedSince }), store)
  } catch (error) {
    throw diagnose(error, dataDir) ?? error
  } finally {
    db?.close()
  }
}

function print(text: string): void {
  process.stdout.write(`${text}\n`)
}
