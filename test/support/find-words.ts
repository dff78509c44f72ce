/** Searches a folder for markers, in every form that the product or Chromium could have stored them in. */
import { readdirSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { constants, inflateRawSync } from 'node:zlib'

export interface Marker {
  name: string
  forms: Record<string, Buffer>
}

export interface Finding {
  marker: string
  form: string
  file: string
}

/** The first bytes and the header's length of gzip, and of zlib at each level, which is also git's. */
const PACKED = { '1f8b08': 10, '7801': 2, '785e': 2, '789c': 2, '78da': 2 }

export function wordMarker(name: string, word: string, tokens?: number[]): Marker {
  const ids = tokens && { tokens: Buffer.from(Uint32Array.from(tokens).buffer) }
  return { name, forms: { text: Buffer.from(word), utf16: Buffer.from(word, 'utf16le'), ...ids } }
}

/** The search index keeps three characters at a time, so a rare one that stands by every marker betrays it. */
export function trigramMarker(character: string): Marker {
  return { name: 'trigram', forms: { text: Buffer.from(character) } }
}

export function findWords(folder: string, markers: Marker[]): Finding[] {
  return filesIn(folder).flatMap((path) => {
    const file = relative(folder, path).replaceAll('\\', '/')
    const bytes = contentsOf(path)
    const views = { '': bytes, 'name ': Buffer.from(file), 'packed ': unpacked(bytes) }
    return markers.flatMap(({ name, forms }) =>
      Object.entries(views).flatMap(([view, held]) =>
        Object.entries(forms)
          // Four bytes turn up by chance in a model's state.
          .filter(([, form]) => (form.length > 4 || file.includes('.db')) && held.includes(form))
          .map(([form]) => ({ marker: name, form: view + form, file })),
      ),
    )
  })
}

/** Folders too, for their names. One that is removed meanwhile makes it start again. */
function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name))
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException
    if (code === 'ENOENT' && path !== folder) return filesIn(folder)
    throw error
  }
}

/** A folder, a socket and a file that has just gone hold nothing. */
function contentsOf(path: string): Buffer {
  try {
    return readFileSync(path)
  } catch {
    return Buffer.alloc(0)
  }
}

/** All that unpacks, wherever in the file it starts. */
function unpacked(bytes: Buffer): Buffer {
  const parts: Buffer[] = []
  for (const [hex, header] of Object.entries(PACKED)) {
    const start = Buffer.from(hex, 'hex')
    for (let at = bytes.indexOf(start); at >= 0; at = bytes.indexOf(start, at + 1)) {
      try {
        parts.push(
          inflateRawSync(bytes.subarray(at + header, at + 65_536), { finishFlush: constants.Z_SYNC_FLUSH }),
        )
      } catch {
        // Most such bytes start nothing.
      }
    }
  }
  return Buffer.concat(parts)
}
