/**
 * Rewrites a saved state for a context with another count of slots, or with flash attention the other way.
 * llama.cpp would refuse it, though only the arrangement differs (see `llama_kv_cache::state_write`). After
 * the token ids come one or two attention caches, and then any recurrent state, which suits every context.
 */
import { type FileHandle, open } from 'node:fs/promises'
import type { LlamaContext } from 'node-llama-cpp'

export interface Layout {
  slots: number
  /** Without flash attention, values are stored by dimension instead of by token. */
  transposed: boolean
}

/** One attention cache, as offsets into the file. */
interface Cache extends Layout {
  cells: number
  cellsAt: number
  /** Where the word that says `transposed` is. The keys follow it. */
  flagAt: number
  valuesAt: number
  values: { at: number; width: number }[]
  end: number
}

const F16 = 1
const F16_BYTES = 2
const WORD = 4
/** Before each layer's keys or values. */
const LAYER_HEADER = 3 * WORD
/** A cell's record is longer in models whose positions have several dimensions. */
const CELL_BYTES = [3 * WORD, 6 * WORD]
const MAX_COUNT = 1_024
const COPY_BYTES = 4 * 1024 * 1024
const TILE = 64

export function layoutOf({ totalSequences, flashAttention }: LlamaContext): Layout {
  return { slots: totalSequences, transposed: flashAttention === false }
}

/** Writes the state at `path` to `to` in another layout. False: it has that layout, or one that is not known here. */
export async function rearrange(path: string, layout: Layout, to: string): Promise<boolean> {
  await using file = await open(path)
  const [, , tokens = 0] = await wordsAt(file, 0, 3)
  const start = (3 + tokens) * WORD
  const first = await readCache(file, start)
  if (first === null || (first.slots === layout.slots && first.transposed === layout.transposed)) return false
  const second = await readCache(file, first.end)

  await using out = await open(to, 'w')
  const put = (...words: number[]): Promise<void> => out.writeFile(Uint32Array.from(words))
  async function copy(from: number, end: number): Promise<void> {
    for (let at = from; at < end; at += COPY_BYTES)
      await out.writeFile(await bytesAt(file, at, Math.min(COPY_BYTES, end - at)))
  }

  await copy(0, start)
  for (const cache of second ? [first, second] : [first]) {
    const { cells } = cache
    // It goes in as the first slot's: llama.cpp loads it into whichever is asked for.
    await put(layout.slots, cells)
    await copy(cache.cellsAt, cache.flagAt)
    await put(Number(layout.transposed))
    await copy(cache.flagAt + WORD, cache.valuesAt)
    for (const { at, width } of cache.values) {
      await (layout.transposed ? put(F16, F16_BYTES, width) : put(F16, width * F16_BYTES, 0))
      const values = new Uint16Array((await bytesAt(file, at, cells * width * F16_BYTES)).buffer)
      const turned = cache.transposed !== layout.transposed
      await out.writeFile(turned ? transpose(values, cache.transposed ? width : cells) : values)
    }
    await put(...Array<number>(layout.slots - 1).fill(0))
  }
  await copy((second ?? first).end, (await file.stat()).size)
  return true
}

/** Null unless a cache of 16-bit keys and values starts there. */
async function readCache(file: FileHandle, start: number): Promise<Cache | null> {
  const [slots = 0, ...counts] = await wordsAt(file, start, 1 + MAX_COUNT)
  // Every slot has a count of cells, and only the one that was saved has any.
  const slot = counts.findIndex((count) => count > 0)
  const [cells = 0, , owners] = counts.slice(slot)
  if (slots > MAX_COUNT || slot < 0 || slot >= slots || owners !== 1) return null
  const cellsAt = start + (2 + slot) * WORD
  for (const bytes of CELL_BYTES) {
    const flagAt = cellsAt + cells * bytes
    const data = await readLayers(file, flagAt, cells)
    if (data) return { ...data, slots, cells, cellsAt, flagAt, end: data.end + (slots - slot - 1) * WORD }
  }
  return null
}

async function readLayers(
  file: FileHandle,
  flagAt: number,
  cells: number,
): Promise<Pick<Cache, 'transposed' | 'valuesAt' | 'values' | 'end'> | null> {
  const { size } = await file.stat()
  const [flag = 0, layers = 0] = await wordsAt(file, flagAt, 2)
  if (flag > 1 || layers === 0 || layers > MAX_COUNT) return null
  const blocks: Cache['values'] = []
  let end = flagAt + 2 * WORD
  while (blocks.length < 2 * layers) {
    const [type, bytes = 0, last = 0] = await wordsAt(file, end, 3)
    const byDimension = flag === 1 && blocks.length >= layers
    if (type !== F16 || (byDimension ? bytes !== F16_BYTES : last !== 0)) return null
    const width = byDimension ? last : bytes / F16_BYTES
    blocks.push({ at: end + LAYER_HEADER, width })
    end += LAYER_HEADER + cells * width * F16_BYTES
    if (end > size) return null
  }
  const values = blocks.slice(layers)
  return { transposed: flag === 1, valuesAt: (values[0]?.at ?? 0) - LAYER_HEADER, values, end }
}

async function bytesAt(file: FileHandle, at: number, length: number): Promise<Uint8Array> {
  return (await file.read(new Uint8Array(length), 0, length, at)).buffer
}

/** Words past the file's end read as 0. */
async function wordsAt(file: FileHandle, at: number, count: number): Promise<Uint32Array> {
  return new Uint32Array((await bytesAt(file, at, count * WORD)).buffer)
}

function transpose(matrix: Uint16Array, rows: number): Uint16Array {
  const columns = matrix.length / rows
  const result = new Uint16Array(matrix.length)
  // A band of rows at a time stays in the processor's cache.
  for (let top = 0; top < rows; top += TILE) {
    const bottom = Math.min(top + TILE, rows)
    for (let column = 0; column < columns; column++)
      for (let row = top; row < bottom; row++)
        result[column * rows + row] = matrix[row * columns + column] ?? 0
  }
  return result
}
