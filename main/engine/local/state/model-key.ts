import { createHash } from 'node:crypto'
import { open } from 'node:fs/promises'
import { getModuleVersion, type Llama } from 'node-llama-cpp'

const SAMPLES = 16
const SAMPLE_BYTES = 64 * 1024

/**
 * Names all that a state's meaning depends on, since loading another's can crash llama.cpp.
 * The weights are sampled: two tunes of one model differ throughout, and hashing them all takes a minute.
 */
export async function stateKeyOf(path: string, llama: Llama, ledgerKey: string): Promise<string> {
  const file = await open(path)
  try {
    const { size } = await file.stat()
    const identity = [await getModuleVersion(), llama.gpu, ledgerKey, size]
    const hash = createHash('sha256').update(JSON.stringify(identity))
    for (let sample = 1; sample <= SAMPLES; sample++) {
      const at = Math.max(0, Math.floor((size * sample) / SAMPLES) - SAMPLE_BYTES)
      hash.update((await file.read(Buffer.alloc(SAMPLE_BYTES), 0, SAMPLE_BYTES, at)).buffer)
    }
    return hash.digest('hex').slice(0, 24)
  } finally {
    await file.close()
  }
}
