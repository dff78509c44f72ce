const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer)
const u64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer)
const string = (text: string): Buffer => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)])

/** A well-formed GGUF with one tensor of 1 MB. It passes checks, but nothing can run it. */
export function smallGguf(metadata: Record<string, string | number> = {}, tensorType = 0): Buffer {
  const entries = Object.entries({ 'general.architecture': 'llama', ...metadata })
  const weights = 250_000
  const header = Buffer.concat([
    Buffer.from('GGUF'),
    ...[u32(3), u64(1), u64(entries.length)],
    ...entries.flatMap(([key, value]) =>
      typeof value === 'string' ? [string(key), u32(8), string(value)] : [string(key), u32(4), u32(value)],
    ),
    ...[string('weight'), u32(1), u64(weights), u32(tensorType), u64(0)],
  ])
  const data = Uint32Array.from({ length: weights }, (_, index) => index)
  return Buffer.concat([header, Buffer.alloc(-header.length & 31), Buffer.from(data.buffer)])
}

/** One that the library takes for a chat model. */
export function chatGguf(metadata: Record<string, string | number> = {}): Buffer {
  return smallGguf({ 'tokenizer.chat_template': 'chat', ...metadata })
}
