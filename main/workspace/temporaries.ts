/**
 * A kill in the middle of a write leaves its temporary file, often in the user's project. So the data
 * folder's owner keeps a note of each while it exists, and the next owner removes what the notes name.
 */
import { randomUUID } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

/** Set once this process owns a data folder. */
let notes: string | null = null

const nameOf = (id: string): string => `.flotilla-${id}`

/** Removes what the last owner left, and takes notes from now on. It must come before any scan of a project. */
export function sweepTemporaries(dataDir: string): void {
  const folder = join(dataDir, 'temporaries')
  notes = folder
  attempt(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    for (const id of readdirSync(folder)) {
      attempt(() => removeFrom(readFileSync(join(folder, id), 'utf8'), id))
      attempt(() => rmSync(join(folder, id)))
    }
  })
}

/** Lends `use` a free path in the folder. It may also use names that begin with that, and removes what it makes. */
export async function withTemporary(folder: string, use: (path: string) => Promise<void>): Promise<void> {
  const id = randomUUID()
  const note = notes && join(notes, id)
  // A data folder that is full must not stop a write to another disk.
  if (note) await writeFile(note, folder, { mode: 0o600 }).catch(() => undefined)
  try {
    await use(join(folder, nameOf(id)))
  } finally {
    if (note) await rm(note, { force: true }).catch(() => undefined)
  }
}

function removeFrom(folder: string, id: string): void {
  for (const name of readdirSync(folder)) if (name.startsWith(nameOf(id))) rmSync(join(folder, name))
}

/** A folder may be gone or read-only by now, and that is no reason not to start. */
function attempt(work: () => void): void {
  try {
    work()
  } catch {}
}
