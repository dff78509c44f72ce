import { CorruptHeader, type GgufCursor } from './cursor.ts'

export interface GgufHeader {
  /** The few entries that say what the file is, and how much memory it takes. */
  metadata: Map<string, string | number>
  tensors: number
  /** The least size that the file needs to hold every tensor. */
  needs: number
}

const WANTED =
  /^(general\.(architecture|type|alignment)|split\.(no|count)|[\w-]+\.(context_length|block_count|embedding_length|full_attention_interval|attention\.(head_count(_kv)?|key_length|value_length)))$/
/** Only its presence is noted. */
const TEMPLATE = 'tokenizer.chat_template'
const MAX_ENTRIES = 65_536
const STRING = 8
const ARRAY = 9
/** Bytes of each fixed-size metadata type. */
const VALUE_BYTES: Record<number, number> = {
  0: 1,
  1: 1,
  2: 2,
  3: 2,
  4: 4,
  5: 4,
  6: 4,
  7: 1,
  10: 8,
  11: 8,
  12: 8,
}

/** Each ggml tensor type's weights and bytes a block. */
// biome-ignore format: a table
const BLOCKS: Record<number, [number, number]> = {
  0: [1, 4], 1: [1, 2], 2: [32, 18], 3: [32, 20], 6: [32, 22], 7: [32, 24], 8: [32, 34],
  10: [256, 84], 11: [256, 110], 12: [256, 144], 13: [256, 176], 14: [256, 210], 15: [256, 292],
  16: [256, 66], 17: [256, 74], 18: [256, 98], 19: [256, 50], 20: [32, 18], 21: [256, 110],
  22: [256, 82], 23: [256, 136], 24: [1, 1], 25: [1, 2], 26: [1, 4], 27: [1, 8], 28: [1, 8],
  29: [256, 56], 30: [1, 2], 34: [256, 54], 35: [256, 66], 39: [32, 17], 40: [64, 36],
  41: [128, 18], 42: [64, 18],
}

/** Reads on from just after the magic. */
export async function readGgufHeader(cursor: GgufCursor): Promise<GgufHeader> {
  const version = await cursor.u32()
  if (version !== 2 && version !== 3) throw new CorruptHeader(`it claims GGUF version ${version}, not 2 or 3`)
  const tensors = await cursor.u64()
  const entries = await cursor.u64()
  if (tensors > MAX_ENTRIES || entries > MAX_ENTRIES)
    throw new CorruptHeader('its counts are impossibly large')

  const metadata: GgufHeader['metadata'] = new Map()
  for (let index = 0; index < entries; index++) {
    const key = await cursor.shortString()
    const type = await cursor.u32()
    const width = VALUE_BYTES[type]
    if (key === TEMPLATE) metadata.set(key, 1)
    if (type === ARRAY) await skipValues(cursor, await cursor.u32(), await cursor.u64())
    else if (WANTED.test(key) && type === STRING) metadata.set(key, await cursor.shortString())
    else if (WANTED.test(key) && width)
      metadata.set(key, (await cursor.bytes(width)).readUIntLE(0, Math.min(width, 4)))
    else await skipValues(cursor, type, 1)
  }

  const alignment = Number(metadata.get('general.alignment') ?? 32)
  if (!Number.isInteger(Math.log2(alignment))) throw new CorruptHeader('its alignment is no power of two')
  let end = 0
  for (let index = 0; index < tensors; index++) {
    const { offset, bytes } = await readTensor(cursor)
    if (offset < end || offset % alignment !== 0)
      throw new CorruptHeader('its tensors overlap or are misplaced')
    end = offset + bytes
    if (end > 2 ** 44) throw new CorruptHeader('a tensor is impossibly large')
  }
  const dataStart = tensors > 0 ? Math.ceil(cursor.position / alignment) * alignment : cursor.position
  return { metadata, tensors, needs: dataStart + end }
}

async function skipValues(cursor: GgufCursor, type: number, count: number): Promise<void> {
  if (type === STRING) return cursor.skipStrings(count)
  const width = VALUE_BYTES[type]
  if (!width) throw new CorruptHeader('a value in it has an unknown type')
  cursor.skip(width * count)
}

async function readTensor(cursor: GgufCursor): Promise<{ offset: number; bytes: number }> {
  await cursor.shortString()
  const dimensions = await cursor.u32()
  if (dimensions > 8) throw new CorruptHeader('a tensor has too many dimensions')
  let weights = 1
  for (let index = 0; index < dimensions; index++) weights *= await cursor.u64()
  // A type newer than the table is llama.cpp's to judge. It takes at least a bit a weight.
  const [blockWeights, blockBytes] = BLOCKS[await cursor.u32()] ?? [8, 1]
  return { offset: await cursor.u64(), bytes: Math.ceil(weights / blockWeights) * blockBytes }
}
