import { readFileSync, writeFileSync } from 'node:fs'

const ALIGNMENT = 32
const [F32, F16] = [0, 1]
const [STRING, ARRAY] = [8, 9]
const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8]

const aligned = (size: number): number => Math.ceil(size / ALIGNMENT) * ALIGNMENT

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024]
  return (
    (bits >> 15 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15))
  )
}

/**
 * Copies a projector with its matrices widened to 32 bits, which loses nothing. A llama-server that was built
 * for any processor converts each 16-bit weight at every use, and is several times slower for it.
 */
export function writeWideProjector(source: string, target: string): void {
  const file = readFileSync(source)
  let at = 8
  function number(bytes: 4 | 8): number {
    at += bytes
    return file.readUIntLE(at - bytes, Math.min(bytes, 6))
  }
  function skip(type: number): void {
    if (type === ARRAY) {
      const element = number(4)
      for (let left = number(8); left > 0; left--) skip(element)
      return
    }
    const size = type === STRING ? number(8) : (VALUE_BYTES[type] ?? 0)
    at += size
  }
  const [tensorCount, entryCount] = [number(8), number(8)]
  for (let entry = 0; entry < entryCount; entry++) {
    skip(STRING)
    skip(number(4))
  }
  const tensors = Array.from({ length: tensorCount }, () => {
    skip(STRING)
    const sides = Array.from({ length: number(4) }, () => number(8))
    return { sides, place: at, type: number(4), offset: number(8) }
  })
  const start = aligned(at)
  const values = Float32Array.from({ length: 65_536 }, (_, bits) => fromHalf(bits))
  let end = 0
  const parts = tensors.map(({ sides, place, type, offset }) => {
    const count = sides.reduce((product, side) => product * side)
    const from = start + offset
    const widens = type === F16 && sides.length === 2
    const size = count * (type === F16 && !widens ? 2 : 4)
    const part = Buffer.alloc(aligned(size))
    if (widens) {
      const halves = new Uint16Array(file.buffer, file.byteOffset + from, count)
      const floats = new Float32Array(part.buffer, part.byteOffset, count)
      for (let index = 0; index < count; index++) floats[index] = values[halves[index] ?? 0] ?? 0
      file.writeUInt32LE(F32, place)
    } else file.copy(part, 0, from, from + size)
    file.writeBigUInt64LE(BigInt(end), place + 4)
    end += part.length
    return part
  })
  writeFileSync(target, Buffer.concat([file.subarray(0, start), ...parts]))
}
