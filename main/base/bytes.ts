import { hash } from 'node:crypto'

/** In hexadecimal. */
export function sha256(data: Uint8Array | string): string {
  return hash('sha256', data)
}

/** The same memory, not a copy. */
export function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
}
