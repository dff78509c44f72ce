import type { FileHandle } from 'node:fs/promises'

/** The largest vocabularies make headers of about 16 MB. This bounds the work on a corrupt one. */
const MAX_HEADER_BYTES = 128 * 2 ** 20
const CHUNK_BYTES = 2 ** 20

/** The header holds something that no GGUF does. The message says what. */
export class CorruptHeader extends Error {}
/** The file ends before its header does. */
export class ShortHeader extends Error {}

/** Reads a GGUF header forwards, a chunk at a time, and never past the file's end or the bound. */
export class GgufCursor {
  position = 0
  readonly #file: FileHandle
  readonly #size: number
  #chunk = Buffer.alloc(0)
  #chunkStart = 0

  constructor(file: FileHandle, size: number) {
    this.#file = file
    this.#size = size
  }

  skip(length: number): void {
    this.position += length
    if (this.position > MAX_HEADER_BYTES) throw new CorruptHeader('a length in it is impossibly large')
    if (this.position > this.#size) throw new ShortHeader()
  }

  async bytes(length: number): Promise<Buffer> {
    const start = this.position
    this.skip(length)
    if (this.position > this.#chunkStart + this.#chunk.length) {
      const buffer = Buffer.allocUnsafe(Math.max(length, CHUNK_BYTES))
      const { bytesRead } = await this.#file.read(buffer, 0, buffer.length, start)
      if (bytesRead < length) throw new ShortHeader()
      this.#chunk = buffer.subarray(0, bytesRead)
      this.#chunkStart = start
    }
    return this.#chunk.subarray(start - this.#chunkStart, this.position - this.#chunkStart)
  }

  async u32(): Promise<number> {
    return (await this.bytes(4)).readUInt32LE()
  }

  async u64(): Promise<number> {
    return Number((await this.bytes(8)).readBigUInt64LE())
  }

  /** A key or a name. */
  async shortString(): Promise<string> {
    const length = await this.u64()
    if (length === 0 || length > 65_535) throw new CorruptHeader('a name in it has an impossible length')
    return (await this.bytes(length)).toString()
  }

  /** A vocabulary has a quarter of a million strings, so only the end of a chunk is worth an await. */
  async skipStrings(count: number): Promise<void> {
    for (let left = count; left > 0; left--) {
      const at = this.position - this.#chunkStart
      if (at + 8 > this.#chunk.length) this.skip(await this.u64())
      else this.skip(8 + this.#chunk.readUInt32LE(at) + this.#chunk.readUInt32LE(at + 4) * 2 ** 32)
    }
  }
}
