/** `library.json`: what the library cannot learn from the disk. The app and `flotilla models` both write it. */

import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { modelSettingsSchema, modelTrialSchema, savedEndpointSchema } from '../../shared/library.ts'
import { watchFile } from '../base/watch-file.ts'
import { takeLock } from '../store/lock.ts'
import { causeOf, hasCode } from '../workspace/file-errors.ts'

const LOCK_WAIT_MS = 3_000

const downloadSchema = z.object({
  id: z.string(),
  /** Set when the next start is not to go on with it. */
  paused: z.boolean(),
  /** Each target is relative to the models folder. */
  files: z.array(z.object({ target: z.string(), size: z.number() })),
})
export type DownloadRecord = z.infer<typeof downloadSchema>

const recordsSchema = z.object({
  /** Files and folders. */
  added: z.array(z.string()).default(() => []),
  /** By the model's path. */
  settings: z.record(z.string(), modelSettingsSchema).default(() => ({})),
  trials: z.record(z.string(), modelTrialSchema).default(() => ({})),
  downloads: z.array(downloadSchema).default(() => []),
  endpoints: z.array(savedEndpointSchema).default(() => []),
})
export type Records = z.infer<typeof recordsSchema>

export class LibraryFile {
  readonly #path: string

  constructor(dataDir: string) {
    this.#path = resolve(dataDir, 'library.json')
  }

  /** Never throws. Beside an error, the records are empty. */
  read(): Records & { error: string | null } {
    try {
      const text = readFileSync(this.#path, 'utf8').trim()
      return { ...recordsSchema.parse(JSON.parse(text || '{}')), error: null }
    } catch (cause) {
      const [issue] = cause instanceof z.ZodError ? cause.issues : []
      const why = issue ? `${issue.path.join('.')}: ${issue.message}` : messageOf(cause)
      const absent = hasCode(cause, 'ENOENT')
      const error = `${this.#path} cannot be read (${why}). Mend it, or delete it: no model's file is lost.`
      return { ...recordsSchema.parse({}), error: absent ? null : error }
    }
  }

  /** A file that cannot be read is never written over. */
  edit(change: (records: Records) => void): void {
    let release: (() => void) | null = null
    try {
      release = takeLock(join(dirname(this.#path), 'locks', 'library'), LOCK_WAIT_MS)
      if (release === null) throw new Error('another Flotilla process is holding it')
      const { error, ...records } = this.read()
      if (error !== null) throw new FlotillaError('store', error)
      change(records)
      const text = `${JSON.stringify(records, null, 2)}\n`
      // The library ignores a short write, so on a full disk it would rename half a file into place.
      writeFileAtomic.sync(this.#path, '', { tmpfileCreated: (temporary) => writeFileSync(temporary, text) })
    } catch (cause) {
      if (cause instanceof FlotillaError) throw cause
      throw new FlotillaError('store', `${this.#path} cannot be saved: ${causeOf(cause)}.`, { cause })
    } finally {
      release?.()
    }
  }

  /** Returns a function that ends the watch. */
  watch(onChange: () => void): () => void {
    return watchFile(this.#path, onChange)
  }
}
