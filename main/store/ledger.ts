import { sha256 } from '../base/bytes.ts'
import type { Ledger, LedgerEntries } from '../engine/local/protocol.ts'
import type { Database } from './database.ts'

const toBlob = (tokens: Uint32Array): Buffer =>
  Buffer.from(tokens.buffer, tokens.byteOffset, tokens.byteLength)
/** Copies, since a blob need not be aligned. */
const toTokens = (blob: Buffer): Uint32Array => new Uint32Array(Uint8Array.from(blob).buffer)

export class SqliteLedger implements Ledger {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  read(model: string, frameId: string, messageIds: string[]): LedgerEntries {
    const opening = this.#db
      .prepare<[string, string], { tokens: Buffer }>(
        'SELECT tokens FROM frame_openings JOIN openings USING (hash) WHERE frame_id = ? AND model = ?',
      )
      .get(frameId, model)
    const rows = this.#db
      .prepare<[string, string, string], { message_id: string; tokens: Buffer }>(
        `SELECT message_id, tokens FROM ledger
         WHERE frame_id = ? AND model = ? AND message_id IN (SELECT value FROM json_each(?))`,
      )
      .all(frameId, model, JSON.stringify(messageIds))
    return {
      opening: opening ? toTokens(opening.tokens) : null,
      messages: new Map(rows.map((row) => [row.message_id, toTokens(row.tokens)])),
    }
  }

  write(model: string, frameId: string, { opening, messages }: LedgerEntries): void {
    const db = this.#db
    db.transaction(() => {
      if (opening) {
        const hash = sha256(toBlob(opening))
        db.prepare('INSERT OR IGNORE INTO openings VALUES (?, ?)').run(hash, toBlob(opening))
        db.prepare('INSERT OR IGNORE INTO frame_openings VALUES (?, ?, ?)').run(frameId, model, hash)
      }
      const insert = db.prepare('INSERT OR IGNORE INTO ledger VALUES (?, ?, ?, ?)')
      for (const [id, tokens] of messages) insert.run(frameId, model, id, toBlob(tokens))
    })()
  }
}
