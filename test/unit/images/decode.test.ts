import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { imageFormat, imageSize } from '../../../main/images/header.ts'
import { orientationOf } from '../../../main/images/orientation.ts'
import { prepareImage } from '../../../main/images/prepare-image.ts'
import {
  fixture,
  jpegWithExif,
  PLACE,
  picture,
  png,
  pngClaiming,
  pngWithExif,
  quartersOf,
  UPRIGHT,
} from '../../support/image-files.ts'

const FILES = {
  PNG: png(),
  JPEG: jpegWithExif(1),
  WebP: picture().webpSync(90),
  'lossless WebP': picture().webpLosslessSync(),
  GIF: fixture('interlaced.gif'),
  BMP: picture().bmpSync(),
  TIFF: picture().tiffSync(),
  AVIF: picture().avifSync({ speed: 10 }),
  HEIC: fixture('sideways.heic'),
}

async function seen(bytes: Buffer): Promise<string> {
  const { data, width, height } = await prepareImage(bytes, 'misnamed.txt')
  expect(data.includes(PLACE)).toBe(false)
  return `${width}×${height} ${quartersOf(data)}`
}

describe('an image comes out upright, small and with no metadata', { timeout: 60_000 }, () => {
  test.for(Object.entries(FILES))('from %s, whatever its name', async ([, bytes]) => {
    expect(await seen(bytes)).toBe(`96×64 ${UPRIGHT}`)
  })

  test.for([1, 2, 3, 4, 5, 6, 7, 8])('under EXIF orientation %i', async (orientation) => {
    expect(await seen(jpegWithExif(orientation))).toBe(`96×64 ${UPRIGHT}`)
    expect(await seen(pngWithExif(orientation))).toBe(`96×64 ${UPRIGHT}`)
  })

  test('from a sideways JPEG of 48 megapixels', async () => {
    expect(await seen(jpegWithExif(6, 6_000, 8_000))).toBe(`1176×1568 ${UPRIGHT}`)
  })

  test('from a strip whose short side would round to nothing', async () => {
    expect(await prepareImage(png(8_000, 2), 'strip.png')).toMatchObject({ width: 1_568, height: 1 })
  })
})

describe('a bad image is refused by name and cause', { timeout: 60_000 }, () => {
  test.for([
    [Buffer.alloc(0), 'bad.png is empty.'],
    [Buffer.from('<html>404</html>'), 'bad.png is not an image'],
    [pngClaiming(30_000, 30_000), 'bad.png is 30,000 × 30,000 pixels. The limit is 120 megapixels.'],
    [Buffer.alloc(50_000_001), 'bad.png is 50.1 MB. The limit is 50 MB.'],
    [png().subarray(0, 12), 'bad.png is damaged or cut off'],
  ] as const)('before any decoding: %#', async ([bytes, says]) => {
    // A signal that has fired would be the reason if a process were asked.
    await expect(prepareImage(bytes, 'bad.png', AbortSignal.abort())).rejects.toThrow(says)
  })

  test.for(Object.entries(FILES))('when a %s is cut off', async ([, bytes]) => {
    await expect(prepareImage(bytes.subarray(0, Math.floor(bytes.length * 0.8)), 'cut.png')).rejects.toThrow(
      /^cut\.png .*cut off/,
    )
  })
})

test('no damage to a header makes reading it throw or hang', () => {
  const damage = fc.array(fc.tuple(fc.nat(400), fc.constantFrom(0, 1, 0x7f, 0xff)), { maxLength: 8 })
  fc.assert(
    fc.property(fc.constantFrom(...Object.values(FILES)), damage, fc.nat(700), (file, changes, length) => {
      const bytes = Buffer.from(file.subarray(0, length))
      for (const [at, value] of changes) bytes[at] = value
      const format = imageFormat(bytes)
      if (format === null) return
      expect(imageSize(bytes, format)?.width ?? 1).toBeGreaterThan(0)
      expect(orientationOf(bytes, format)).toBeOneOf([1, 2, 3, 4, 5, 6, 7, 8])
    }),
    { seed: 8, numRuns: 1_000 },
  )
})
