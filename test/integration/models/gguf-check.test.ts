import { copyFileSync, mkdtempSync, rmSync, statSync, truncateSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, beforeEach, expect, it } from 'vitest'
import { checkGguf } from '../../../main/gguf/check.ts'
import { GgufCursor } from '../../../main/gguf/cursor.ts'
import { readGgufHeader } from '../../../main/gguf/header.ts'
import { assets } from '../../support/assets.ts'

const dir = mkdtempSync(join(tmpdir(), 'flotilla-gguf-'))
const copy = join(dir, 'model.gguf')
beforeEach(() => copyFileSync(assets.hybridTiny, copy))
afterAll(() => rmSync(dir, { recursive: true }))

async function headerBytes(): Promise<number> {
  await using file = await open(copy)
  const cursor = new GgufCursor(file, statSync(copy).size)
  cursor.skip(4)
  await readGgufHeader(cursor)
  return cursor.position
}

it.each(['denseTiny', 'hybridTiny', 'smol135m', 'smol17b', 'vision'] as const)(
  'accepts the %s model',
  (name) => checkGguf(assets[name]),
)

it('refuses a real projector', async () => {
  await expect(checkGguf(assets.visionProjector)).rejects.toThrow('is a vision projector')
})

it('calls a real model cut off, wherever it is cut', async () => {
  // The last tensor may be followed by up to 31 bytes of padding.
  const most = statSync(copy).size - 32
  const lengths = fc.sample(
    fc.oneof(fc.integer({ min: 1, max: 2000 }), fc.integer({ min: 1, max: most })),
    200,
  )
  for (const length of [most, ...lengths].sort((a, b) => b - a)) {
    truncateSync(copy, length)
    await expect(checkGguf(copy), `cut at ${length}`).rejects.toThrow('is cut off')
  }
})

it('accepts a damaged header or refuses it in one line, and always promptly', async () => {
  const end = await headerBytes()
  const places = fc.oneof(fc.nat(1500), fc.nat(end), fc.integer({ min: end - 3000, max: end }))
  await using file = await open(copy, 'r+')
  const property = fc.asyncProperty(
    places,
    fc.uint8Array({ minLength: 1, maxLength: 16 }),
    async (at, junk) => {
      const { buffer: before } = await file.read(Buffer.alloc(junk.length), 0, junk.length, at)
      await file.write(junk, 0, junk.length, at)
      const error = await checkGguf(copy).catch((reason: unknown) => reason)
      await file.write(before, 0, before.length, at)
      const message = expect.stringMatching(/^.*(corrupt header|cut off|not a GGUF|holds no model).*$/)
      if (error) expect(error).toMatchObject({ kind: 'model', message })
    },
  )
  await fc.assert(property, { numRuns: 300, timeout: 10_000 })
})
