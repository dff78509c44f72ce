import { DEFAULT_PROJECT, type ProjectPatch, type ProjectSettings } from '../../shared/project.ts'
import type { Database } from './database.ts'
import { parseStored } from './faults.ts'

/** Each project's settings, by its folder's path. */
export class Projects {
  readonly #db: Database
  readonly #write: (work: () => void) => void

  constructor(db: Database, write: (work: () => void) => void) {
    this.#db = db
    this.#write = write
  }

  read(path: string): ProjectSettings {
    const select = this.#db.prepare<[string], string>('SELECT settings FROM projects WHERE path = ?').pluck()
    return { ...DEFAULT_PROJECT, ...parseStored(select.get(path) ?? '{}') }
  }

  update(path: string, patch: ProjectPatch): ProjectSettings {
    const settings = JSON.stringify({ ...this.read(path), ...patch })
    this.#write(() => this.#db.prepare('INSERT OR REPLACE INTO projects VALUES (?, ?)').run(path, settings))
    return this.read(path)
  }

  /** Those for which anything has been set. */
  paths(): string[] {
    return this.#db.prepare<[], string>('SELECT path FROM projects ORDER BY path').pluck().all()
  }
}
