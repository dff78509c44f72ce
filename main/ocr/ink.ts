/** Turns a picture into dark ink on white, whatever its theme: OCR reads nothing else well. */

export interface Plane {
  /** One byte a pixel, row by row. */
  data: Uint8Array
  width: number
  height: number
}

/** The background is judged this far around a pixel, so a stroke may be nearly this thick. */
const RADIUS = 32
/** Every so many rows are enough to judge it by. */
const ROW_STEP = 4
/** Lifts dim text, such as a comment or red on black. */
const GAIN = 1.4

/** `pixels` has 1 to 4 channels of 8 or 16 bits. What is transparent becomes a grey that shows both black and white text. */
export function greyOf(pixels: Uint8Array, width: number, height: number, channels: number): Plane {
  const data = new Uint8Array(width * height)
  const depth = pixels.length / data.length / channels
  // The most significant byte of a little-endian sample.
  const sample = (pixel: number, channel: number): number =>
    pixels[(pixel * channels + channel + 1) * depth - 1] ?? 0
  for (let at = 0; at < data.length; at++) {
    const grey =
      channels < 3 ? sample(at, 0) : 0.35 * sample(at, 0) + 0.5 * sample(at, 1) + 0.15 * sample(at, 2)
    const alpha = channels % 2 === 0 ? sample(at, channels - 1) / 255 : 1
    data[at] = Math.round(grey * alpha + 140 * (1 - alpha))
  }
  return { data, width, height }
}

/** Ink is whatever differs from the median around it. A median keeps the edge between a dark and a light panel sharp. */
export function inkOf({ data, width, height }: Plane): Plane {
  const ink = new Uint8Array(data.length)
  const counts = new Int32Array(256)
  for (let y = 0; y < height; y++) {
    const first = y - Math.floor(Math.min(y, RADIUS) / ROW_STEP) * ROW_STEP
    const end = Math.min(height, y + RADIUS + 1) * width
    let [median, below, total] = [0, 0, 0]
    const addColumn = (x: number, sign: 1 | -1): void => {
      if (x < 0 || x >= width) return
      for (let at = first * width + x; at < end; at += ROW_STEP * width) {
        const value = data[at] ?? 0
        counts[value] = (counts[value] ?? 0) + sign
        total += sign
        if (value < median) below += sign
      }
    }
    counts.fill(0)
    for (let x = 0; x < RADIUS; x++) addColumn(x, 1)
    for (let x = 0; x < width; x++) {
      addColumn(x + RADIUS, 1)
      addColumn(x - RADIUS - 1, -1)
      while (below * 2 > total) below -= counts[--median] ?? 0
      while ((below + (counts[median] ?? 0)) * 2 <= total) below += counts[median++] ?? 0
      const at = y * width + x
      ink[at] = Math.max(0, 255 - Math.abs((data[at] ?? 0) - median) * GAIN)
    }
  }
  return { data: ink, width, height }
}

export function toPgm({ data, width, height }: Plane): Buffer {
  return Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), data])
}
