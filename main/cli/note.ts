/** `flotilla note`. The app stores the note if it has the data folder, else this process takes the folder. */
import { FlotillaError } from '../../shared/errors.ts'
import { MAX_NOTE_CHARS } from '../../shared/notes.ts'
import { type Core, openCore } from '../core.ts'
import { builtWorker } from '../engine/local/fork-worker.ts'
import { addNote, checkNote } from '../fleet/user-notes.ts'
import { noteToApp } from '../handover/client.ts'
import { resolveDataDir } from '../settings/data-dir.ts'
import { currentOwner } from '../store/owner.ts'
import { readInput } from './input.ts'

/** Each waits half a second for the lock: for another note, or for an app that does not listen yet. */
const TRIES = 20
const MAX_ID_CHARS = 200

export async function note(
  session: string,
  argument: string,
  { id, dataDir }: { id?: string; dataDir?: string },
): Promise<void> {
  const text = checkNote(argument === '-' ? await readInput(process.stdin, 'note', MAX_NOTE_CHARS) : argument)
  if (id === '' || (id?.length ?? 0) > MAX_ID_CHARS)
    throw new FlotillaError('input', `--id must have from 1 to ${MAX_ID_CHARS} characters.`)
  const stored = await deliver(resolveDataDir(dataDir), { session, text, id })
  if (!stored) process.stderr.write('The session has had a note with this id, so nothing was added.\n')
}

async function deliver(
  dataDir: string,
  wanted: { session: string; text: string; id?: string },
): Promise<boolean> {
  for (let tries = 1; ; tries++) {
    const stored = await noteToApp(dataDir, wanted)
    if (stored !== null) return stored
    let core: Core
    try {
      core = openCore({ dataDir, owner: 'note', spawnWorker: builtWorker(), log: () => undefined })
    } catch (error) {
      if (tries === TRIES || currentOwner(dataDir)?.kind === 'run') throw error
      continue
    }
    try {
      return addNote(core.fleet.get(wanted.session), wanted.text, wanted.id)
    } finally {
      await core.close()
    }
  }
}
