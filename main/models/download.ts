/** Fetches one file from the hub, so that its target is either absent or whole. */

import { createHash } from 'node:crypto'
import { createReadStream, existsSync, readdirSync } from 'node:fs'
import { mkdir, open, rename, rm, stat, statfs } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { formatBytes } from '../base/format-bytes.ts'
import { Throttle } from '../base/throttle.ts'
import { hasCode } from '../workspace/file-errors.ts'
import { type FileFacts, factsOf, fetchBytes, fetchTree, type HubFile } from './hub.ts'
import { withSystemNetwork } from './system-network.ts'

export type DownloadProgress =
  | { state: 'downloading'; done: number; total: number; bytesPerSecond: number | null }
  | { state: 'verifying' }

export interface DownloadOptions {
  signal: AbortSignal
  onProgress(progress: DownloadProgress): void
  /** Judges the whole file before it takes the target's name. */
  check?(path: string): Promise<void>
  /** Saves asking the hub for them. */
  facts?: FileFacts
  stallMs?: number
}

/** All of the file arrived, and it is not what it should be. */
export class BadFile extends FlotillaError {}

const PROGRESS_INTERVAL_MS = 250
const SPEED_SAMPLES = 20
const RESUME = 'Try again to go on from there.'

/** What arrived before a failure or an abort is kept, and the next call goes on from it. */
export async function downloadFile(source: HubFile, target: string, options: DownloadOptions): Promise<void> {
  try {
    await mkdir(dirname(target), { recursive: true, mode: 0o700 })
    const { part, facts } = await withSystemNetwork(() => fetchPart(source, target, options))
    options.onProgress({ state: 'verifying' })
    if ((await sha256Of(part, options.signal)) !== facts.sha256) {
      await rm(part)
      throw new BadFile(
        'download',
        `${source.file} arrived damaged: its SHA-256 is not the hub's. It was deleted; download it again.`,
      )
    }
    await options.check?.(part).catch(async (error: unknown) => {
      await rm(part)
      throw new BadFile(
        'download',
        `The hub's file is no usable model. ${messageOf(error).replace(part, source.file)}`,
      )
    })
    options.signal.throwIfAborted()
    await rename(part, target)
  } catch (cause) {
    options.signal.throwIfAborted()
    if (cause instanceof FlotillaError) throw cause
    const full = hasCode(cause, 'ENOSPC', 'EDQUOT')
    const message = full
      ? `The disk that holds ${dirname(target)} is full. Free some space, then download again to go on.`
      : `${source.file} cannot be downloaded: ${messageOf(cause)}`
    throw new FlotillaError('download', message, { cause })
  }
}

async function fetchPart(
  source: HubFile,
  target: string,
  { signal: cancel, onProgress, facts: known, stallMs = 60_000 }: DownloadOptions,
): Promise<{ part: string; facts: FileFacts }> {
  const connection = new AbortController()
  const signal = AbortSignal.any([cancel, connection.signal])
  const stalled = new FlotillaError(
    'download',
    `The download stalled: nothing came for ${stallMs / 1000} s. ${RESUME}`,
  )
  const stall = setTimeout(() => connection.abort(stalled), stallMs)
  try {
    const facts = known ?? factsOf(await fetchTree(source, signal), source)
    const { part, kept } = await findPart(target, facts)
    if (kept === facts.size) return { part, facts }
    await checkSpace(dirname(target), facts.size - kept)
    const { start, body } = await fetchBytes(source, kept, signal)
    const report = progressMeter(facts.size, onProgress)
    const file = await open(part, start === 0 ? 'w' : 'a')
    let done = start
    const progress = new Throttle(PROGRESS_INTERVAL_MS, () => report(done))
    try {
      progress.changed()
      for await (const chunk of untilDropped(body)) {
        await file.appendFile(chunk)
        stall.refresh()
        done += chunk.length
        // The hash check refuses it; reading on would let a server fill the disk.
        if (done > facts.size) break
        progress.changed()
      }
      signal.throwIfAborted()
      if (done < facts.size)
        throw new FlotillaError(
          'download',
          `The connection dropped at ${formatBytes(done)} of ${formatBytes(facts.size)}. ${RESUME}`,
        )
      await file.sync()
    } finally {
      progress.cancel()
      await file.close()
    }
    return { part, facts }
  } catch (error) {
    throw signal.aborted ? signal.reason : error
  } finally {
    clearTimeout(stall)
    connection.abort()
  }
}

/** A connection that breaks and one that ends early are the same failure, which the byte count shows. */
async function* untilDropped(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  try {
    yield* body
  } catch {
    return
  }
}

/** The hash is in the part's name, so bytes of a file that the hub has since replaced are never resumed. */
async function findPart(target: string, facts: FileFacts): Promise<{ part: string; kept: number }> {
  const part = `${target}.${facts.sha256.slice(0, 12)}.part`
  let kept = 0
  for (const path of partialFiles(target)) {
    const { size } = await stat(path)
    if (basename(path) === basename(part) && size <= facts.size) kept = size
    else await rm(path)
  }
  return { part, kept }
}

/** What has arrived of a target that is not yet whole. */
export function partialFiles(target: string): string[] {
  const folder = dirname(target)
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.replace(/\.[\da-f]{12}\.part$/, '.part') === `${basename(target)}.part`)
    .map((name) => join(folder, name))
}

export async function checkSpace(folder: string, needed: number): Promise<void> {
  // Some network drives give no figures; a full one then shows when writing.
  const disk = await statfs(folder).catch(() => null)
  const free = disk?.blocks ? disk.bavail * disk.bsize : Infinity
  if (free < needed)
    throw new FlotillaError(
      'download',
      `The download needs ${formatBytes(needed)}, and the disk that holds ${folder} has ${formatBytes(free)} free. Free some space, or choose a smaller model.`,
    )
}

function progressMeter(total: number, onProgress: DownloadOptions['onProgress']): (done: number) => void {
  const samples: { at: number; done: number }[] = []
  return (done) => {
    const at = performance.now()
    const oldest = samples.length < SPEED_SAMPLES ? samples[0] : samples.shift()
    samples.push({ at, done })
    const bytesPerSecond = oldest ? Math.round(((done - oldest.done) * 1000) / (at - oldest.at)) : null
    onProgress({ state: 'downloading', done, total, bytesPerSecond })
  }
}

async function sha256Of(path: string, signal: AbortSignal): Promise<string> {
  const hash = createHash('sha256')
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 2 ** 20 })) hash.update(chunk)
  return hash.digest('hex')
}
