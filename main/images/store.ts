import { randomUUID } from 'node:crypto'
import { readdirSync, rmSync, statSync } from 'node:fs'
import { mkdir, readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type {
  Attachment,
  AttachmentSource,
  DocumentAttachment,
  ImageAttachment,
} from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { bufferOf } from '../base/bytes.ts'
import type { References } from '../store/references.ts'
import { writePrivate } from '../workspace/atomic-write.ts'
import { causeOf, nullIfMissing } from '../workspace/file-errors.ts'
import { hashOf } from '../workspace/history/objects.ts'
import { freeName } from './names.ts'
import type { PreparedImage } from './prepare-image.ts'

export const GRACE_MS = 24 * 60 * 60_000
/** Ends the name of an image's copy for OCR. */
const LARGE = '.large'

/** A copy for OCR has its hash before the dot. */
const hashIn = (name: string): string => name.replace(/\..*/, '')

type Assigned = 'id' | 'hash' | 'bytes'
export type Description = Omit<ImageAttachment, Assigned> | Omit<DocumentAttachment, Assigned>

/** The bytes of every image and attached document, each stored once under its SHA-256. */
export class ImageStore {
  readonly references: References
  readonly #folder: string
  readonly #now: () => number
  readonly #removalListeners = new Set<(hash: string) => void>()
  readonly #markListeners = new Set<() => void>()
  #timer: NodeJS.Timeout | undefined

  constructor(dataDir: string, references: References, now: () => number) {
    this.references = references
    this.#folder = join(dataDir, 'images')
    this.#now = now
  }

  /** Records a reference, then stores the bytes. Unless a composer or a message takes it, it lapses in a day. */
  async put<Described extends Description>(
    holder: string,
    data: Buffer,
    description: Described,
  ): Promise<Described & Pick<Attachment, Assigned>> {
    const hash = await hashOf(data)
    const others = this.references.list(holder, 'held', 'pending', 'queued', 'sent')
    const name = freeName(description.name, hash, others)
    const attachment = { ...description, id: randomUUID(), hash, name, bytes: data.length }
    this.references.set(holder, attachment, 'held', this.#now())
    this.planSweep()
    const path = join(this.#folder, hash)
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 })
      if ((await stat(path).catch(nullIfMissing))?.size !== data.length) await writePrivate(path, data)
    } catch (error) {
      throw new FlotillaError('store', `${description.name} cannot be stored: ${causeOf(error)}.`)
    }
    return attachment
  }

  async putImage(
    holder: string,
    { data, large, ...shape }: PreparedImage,
    name: string,
    source: AttachmentSource,
  ): Promise<ImageAttachment> {
    const image = await this.put(holder, data, { kind: 'image', name, source, ...shape } as const)
    // Without it, OCR reads the stored image.
    if (large)
      await writePrivate(join(this.#folder, image.hash + LARGE), bufferOf(large)).catch(() => undefined)
    return image
  }

  /** An image's copy for OCR, if it has one. */
  readLarge(holder: string, image: ImageAttachment): Promise<Buffer | null> {
    return readFile(this.pathOf(holder, image) + LARGE).catch(nullIfMissing)
  }

  /** Puts a reference in its holder's composer, or takes it back. */
  mark(holder: string, attachment: Attachment, state: 'pending' | 'removed'): void {
    this.references.set(holder, attachment, state, this.#now())
    if (state === 'removed') this.planSweep()
    for (const listener of this.#markListeners) listener()
  }

  onMark(listener: () => void): void {
    this.#markListeners.add(listener)
  }

  /** The stored file, which must not be written to. No reference, no path. */
  pathOf(holder: string, { hash, name }: Pick<Attachment, 'hash' | 'name'>): string {
    if (!this.references.holds(holder, hash))
      throw new FlotillaError('input', `${name} is not attached to this session.`)
    return join(this.#folder, hash)
  }

  async read(holder: string, attachment: Pick<Attachment, 'hash' | 'name'>): Promise<Buffer> {
    const data = await readFile(this.pathOf(holder, attachment)).catch(nullIfMissing)
    if (data && (await hashOf(data)) === attachment.hash) return data
    const why = data ? 'is damaged' : 'is gone from the data folder'
    throw new FlotillaError('store', `The stored copy of ${attachment.name} ${why}. Attach it again.`)
  }

  /** Hears of each file just before it is removed, to drop what was derived from it. */
  onRemove(listener: (hash: string) => void): void {
    this.#removalListeners.add(listener)
  }

  /** Removes the files that only these sessions hold, and then runs `erase`, after which a kill would leave no trail to them. */
  eraseWith(sessions: string[], erase: () => void): void {
    const hashes = new Set(this.references.hashesOnlyOf(sessions))
    const files = hashes.size > 0 ? this.#names().filter((name) => hashes.has(hashIn(name))) : []
    for (const name of new Set([...hashes, ...files])) this.#remove(name)
    erase()
  }

  /** Removes the files that nobody has held for a day. Nothing can come between a check and its removal. */
  sweep(): void {
    this.close()
    const until = this.#now() - GRACE_MS
    const oldest = this.references.expire(until)
    let next = oldest ?? Number.POSITIVE_INFINITY
    for (const name of this.#names()) {
      if (this.references.knows(hashIn(name))) continue
      const written = statSync(join(this.#folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0
      if (written <= until) this.#remove(name)
      else next = Math.min(next, written)
    }
    if (Number.isFinite(next)) this.planSweep(next)
  }

  close(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
  }

  /** One timer, for whichever grace ends first. */
  planSweep(since = this.#now()): void {
    const sweep = (): void => {
      try {
        this.sweep()
      } catch {
        // The next start sweeps again.
      }
    }
    this.#timer ??= setTimeout(sweep, Math.min(since + GRACE_MS - this.#now(), GRACE_MS)).unref()
  }

  #names(): string[] {
    return statSync(this.#folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(this.#folder) : []
  }

  #remove(name: string): void {
    try {
      for (const listener of this.#removalListeners) listener(name)
      for (const file of [name + LARGE, name]) rmSync(join(this.#folder, file), { force: true })
    } catch {
      // Windows keeps a file that is open. It has no reference now, so a later sweep takes it.
    }
  }
}
