import { randomUUID, subtle } from 'node:crypto'
import { mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { nullIfMissing } from '../file-errors.ts'

/** Off the main thread. */
export async function hashOf(bytes: Buffer): Promise<string> {
  return Buffer.from(await subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>)).toString('hex')
}

/** Files' contents, each stored once under its SHA-256. */
export class Objects {
  readonly #folder: string

  constructor(folder: string) {
    this.#folder = folder
  }

  /** It is not flushed, since most copies never come to matter. */
  async put(hash: string, bytes: Buffer): Promise<void> {
    const path = join(this.#folder, hash)
    if ((await stat(path).catch(nullIfMissing))?.size === bytes.length) return
    const temporary = join(this.#folder, randomUUID())
    const write = (): Promise<void> => writeFile(temporary, bytes, { mode: 0o600 })
    try {
      if ((await write().catch(nullIfMissing)) === null) {
        await mkdir(this.#folder, { recursive: true, mode: 0o700 })
        await write()
      }
      await rename(temporary, path)
    } catch (error) {
      // Half a copy would keep the disk full.
      await rm(temporary, { force: true }).catch(() => undefined)
      throw error
    }
  }

  /** Makes a copy outlast a power cut. */
  async flush(hash: string): Promise<void> {
    await using file = await open(join(this.#folder, hash), 'r+')
    await file.sync()
  }

  /** Null for a copy that is missing or damaged. */
  async get(hash: string): Promise<Buffer | null> {
    const bytes = await readFile(join(this.#folder, hash)).catch(nullIfMissing)
    return bytes && (await hashOf(bytes)) === hash ? bytes : null
  }

  async keepOnly(hashes: ReadonlySet<string>): Promise<void> {
    for (const name of (await readdir(this.#folder).catch(nullIfMissing)) ?? [])
      if (!hashes.has(name)) await rm(join(this.#folder, name), { force: true })
  }
}
