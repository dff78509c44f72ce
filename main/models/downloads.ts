/** The one download that runs, and those that wait to be resumed. */

import { existsSync, statSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { FlotillaError, toErrorData } from '../../shared/errors.ts'
import type { UnfinishedDownload } from '../../shared/library.ts'
import type { Download } from '../../shared/models.ts'
import { sha256 } from '../base/bytes.ts'
import { checkGguf, checkGgufPart } from '../gguf/check.ts'
import { takeLock } from '../store/lock.ts'
import { catalogueEntry } from './catalogue.ts'
import { BadFile, checkSpace, type DownloadProgress, downloadFile, partialFiles } from './download.ts'
import { type PlannedFile, planDownload, projectorTarget, type Wanted, wantedBy } from './download-plan.ts'
import type { DownloadRecord, LibraryFile } from './library-file.ts'

interface Fetch {
  id: string
  controller: AbortController
  result: Promise<string | null>
}

interface Host {
  dataDir: string
  folder: string
  file: LibraryFile
  onChange(): void
  /** Awaited before the download is shown as over. */
  onArrival(id: string, path: string): Promise<void>
}

/** Given as the reason of an abort that is not to be resumed at the next start. */
const PAUSE = new FlotillaError('download', 'The download was paused.')

export class Downloads {
  readonly #host: Host
  #current: Download | null = null
  #latest: Fetch | null = null

  constructor(host: Host) {
    this.#host = host
  }

  get current(): Download | null {
    return this.#current
  }

  unfinished(): (UnfinishedDownload & { paused: boolean })[] {
    const running = this.#current?.state === 'failed' ? null : this.#current?.id
    return this.#host.file
      .read()
      .downloads.filter(({ id }) => id !== running)
      .map(({ id, paused, files }) => ({ id, paused, done: this.#arrived(files), total: sizeOf(files) }))
  }

  /** The id of a download that the user did not pause, and that no other process is running. */
  cutShort(): string | null {
    const id = this.unfinished().findLast(({ paused }) => !paused)?.id ?? null
    try {
      if (id !== null) this.#lock(id)()
      return id
    } catch {
      return null
    }
  }

  /** The model's path once it is here and checked, or null if paused. Fetching another model pauses this one. */
  async fetch(id: string): Promise<string | null> {
    const wanted = wantedBy(id)
    const previous = this.#latest
    if (previous?.id === id && !previous.controller.signal.aborted) return previous.result
    previous?.controller.abort(PAUSE)
    const controller = new AbortController()
    const result = this.#run(id, wanted, controller, previous?.result)
    this.#latest = { id, controller, result }
    this.#show({ id, state: 'downloading', done: 0, total: null, bytesPerSecond: null })
    return result
  }

  /** Stops the download and keeps what has arrived, or dismisses a failed one. */
  pause(): void {
    this.#latest?.controller.abort(PAUSE)
    if (this.#current) this.#show(null)
  }

  /** Stops the download so that the next start goes on with it. */
  async close(): Promise<void> {
    this.#latest?.controller.abort()
    await this.#latest?.result.catch(() => {})
  }

  async discard(id: string): Promise<void> {
    const { target } = wantedBy(id)
    if (this.#latest?.id === id) {
      this.pause()
      await this.#latest.result.catch(() => {})
    }
    const release = this.#lock(id)
    try {
      const { folder, file } = this.#host
      // A model that is whole stays, if all that was on its way was its projector.
      const whole = existsSync(join(folder, target))
      for (const planned of file.read().downloads.find((other) => other.id === id)?.files ?? []) {
        const path = join(folder, planned.target)
        for (const each of [...partialFiles(path), ...(whole ? [] : [path])]) await rm(each, { force: true })
      }
      this.#record(id, null)
    } finally {
      release()
      this.#host.onChange()
    }
  }

  async #run(
    id: string,
    wanted: Wanted,
    controller: AbortController,
    previous?: Promise<unknown>,
  ): Promise<string | null> {
    const { signal } = controller
    const path = join(this.#host.folder, wanted.target)
    const settle = (download: Download | null): void => {
      controller.abort()
      this.#show(download)
    }
    try {
      // The previous download may still be writing the same part.
      await previous?.catch(() => {})
      const release = this.#lock(id)
      await this.#complete(id, wanted, signal).finally(release)
      await this.#host.onArrival(id, path)
      signal.throwIfAborted()
    } catch (error) {
      // Once aborted, the state belongs to whoever aborted.
      if (signal.aborted) return null
      settle({ id, state: 'failed', error: toErrorData(error, 'download') })
      throw error
    }
    settle(null)
    return path
  }

  async #complete(id: string, wanted: Wanted, signal: AbortSignal): Promise<void> {
    const { folder, file } = this.#host
    const path = join(folder, wanted.target)
    let files = file.read().downloads.find((other) => other.id === id)?.files
    const blind = catalogueEntry(id)?.vision && !existsSync(projectorTarget(path))
    if (!files && !blind && (await passes(checkGguf(path)))) return
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 })
      const plan = await planDownload(wanted, signal)
      files = plan.map(({ target, facts }) => ({ target, size: facts.size }))
      await checkSpace(folder, sizeOf(files) - this.#arrived(files))
      this.#record(id, { id, paused: false, files })
      await this.#fetchAll(id, plan, path, signal)
      this.#record(id, null)
    } catch (error) {
      // Fetching a bad file again at every start would only fail again, gigabytes later.
      const paused = signal.reason === PAUSE || error instanceof BadFile
      const worthKeeping = files && (signal.aborted || this.#arrived(files) > 0)
      try {
        this.#record(id, files && worthKeeping ? { id, paused, files } : null)
      } catch {
        // A full disk fails this too, and the first error says more.
      }
      throw error
    }
  }

  async #fetchAll(id: string, plan: PlannedFile[], model: string, signal: AbortSignal): Promise<void> {
    const total = plan.reduce((sum, { facts }) => sum + facts.size, 0)
    let before = 0
    for (const { source, facts, target } of plan) {
      const path = join(this.#host.folder, target)
      const check = path === model && !/-of-\d{5}\.gguf$/i.test(path) ? checkGguf : checkGgufPart
      const onProgress = (progress: DownloadProgress): void => {
        const overall = progress.state === 'downloading' && { done: before + progress.done, total }
        if (!signal.aborted) this.#show({ id, ...progress, ...overall })
      }
      // A file takes its name only once its hash has matched.
      if (sizeOnDisk(path) !== facts.size || !(await passes(check(path))))
        await downloadFile(source, path, { signal, facts, check, onProgress })
      before += facts.size
    }
  }

  /** The app and the command line must not write the same part. */
  #lock(id: string): () => void {
    const name = sha256(id.toLowerCase()).slice(0, 16)
    const release = takeLock(resolve(this.#host.dataDir, 'locks', name), 0)
    if (release) return release
    throw new FlotillaError('download', `Another Flotilla process is downloading ${id}. Wait for it to end.`)
  }

  #arrived(files: DownloadRecord['files']): number {
    return files.reduce((sum, { target, size }) => {
      const path = join(this.#host.folder, target)
      return sum + Math.min(size, Math.max(...[path, ...partialFiles(path)].map(sizeOnDisk)))
    }, 0)
  }

  #record(id: string, record: DownloadRecord | null): void {
    this.#host.file.edit((records) => {
      records.downloads = [
        ...records.downloads.filter((other) => other.id !== id),
        ...(record ? [record] : []),
      ]
    })
  }

  #show(download: Download | null): void {
    this.#current = download
    this.#host.onChange()
  }
}

function sizeOf(files: DownloadRecord['files']): number {
  return files.reduce((sum, { size }) => sum + size, 0)
}

function sizeOnDisk(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0
}

function passes(check: Promise<unknown>): Promise<boolean> {
  return check.then(
    () => true,
    () => false,
  )
}
