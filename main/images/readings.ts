import { existsSync, readdirSync, rmSync } from 'node:fs'
import { mkdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { sha256 } from '../base/bytes.ts'
import { writePrivate } from '../workspace/atomic-write.ts'

export interface ReadingKey {
  hash: string
  /** Names the OCR, or a vision model and its projector. */
  reader: string
  question: string | null
}

const ANSWER = 'answer-'

/** What has been read of each image, in a folder that goes when the image does. */
export class Readings {
  readonly #folder: string

  constructor(dataDir: string) {
    this.#folder = join(dataDir, 'readings')
  }

  /** What `read` gave before, or else gives now. A failure is not kept. */
  async once({ hash, reader, question }: ReadingKey, read: () => Promise<string>): Promise<string> {
    const key = sha256(JSON.stringify([reader, question]))
    const file = join(this.#folder, hash, (question === null ? '' : ANSWER) + key)
    const kept = await readFile(file, 'utf8').catch(() => null)
    if (kept !== null) return kept
    const text = await read()
    // A full disk costs only the next reading's time.
    await mkdir(join(this.#folder, hash), { recursive: true, mode: 0o700 })
      .then(() => writePrivate(file, text))
      .catch(() => undefined)
    return text
  }

  erase(hash: string): void {
    rmSync(join(this.#folder, hash), { recursive: true, force: true })
  }

  /** An answer can echo its question, so none outlives a session, even where another still holds the image. */
  eraseAnswers(hashes: Iterable<string>): void {
    for (const hash of hashes) {
      const folder = join(this.#folder, hash)
      for (const name of existsSync(folder) ? readdirSync(folder) : [])
        if (name.startsWith(ANSWER)) rmSync(join(folder, name), { force: true })
    }
  }
}
