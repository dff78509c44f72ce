import type { LoggedEvent } from '../../shared/events.ts'
import { utcDay } from '../../shared/limits.ts'
import type { DayUsage } from '../../shared/usage.ts'
import type { Database } from './database.ts'

/** What was spent on each UTC day. A call counts on the day that it ends. */
export class Days {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** Runs in the event's transaction. */
  add({ at, model, usage, spent }: LoggedEvent & { type: 'turn-ended' }, project: string | null): void {
    this.#db
      .prepare(
        `INSERT INTO days VALUES (?, ?, ?, 1, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET calls = calls + 1,
         input = input + excluded.input, cached = cached + excluded.cached,
         output = output + excluded.output, spent = spent + excluded.spent`,
      )
      .run(utcDay(at), model, project ?? '', usage?.input ?? 0, usage?.cached ?? 0, usage?.output ?? 0, spent)
  }

  spentOn(day: string): number {
    const sum = this.#db.prepare<[string], number>('SELECT total(spent) FROM days WHERE day = ?').pluck()
    return sum.get(day) ?? 0
  }

  /** Oldest first. */
  since(day: string): DayUsage[] {
    return this.#db
      .prepare<[string], DayUsage>(
        `SELECT day, model, nullif(project, '') AS project, calls, input, cached, output, spent
         FROM days WHERE day >= ? ORDER BY day`,
      )
      .all(day)
  }
}
