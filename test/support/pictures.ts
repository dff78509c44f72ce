import { Transformer } from '@napi-rs/image'

export function pngOf(width: number, height: number, shapes: string): Buffer {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${shapes}</svg>`
  // The library draws a small SVG larger than it is.
  return new Transformer(Transformer.fromSvg(svg).pngSync()).resize(width, height).pngSync()
}

export function redCircle(side: number): Buffer {
  const shapes = `<rect width="100%" height="100%" fill="#fff"/><circle cx="50%" cy="50%" r="33%" fill="red"/>`
  return pngOf(side, side, shapes)
}

/** Small red and dim text on a dark terminal, above a light panel. It needs a font on the machine. */
export function errorScreenshot(): Buffer {
  const line = (y: number, fill: string, text: string): string =>
    `<text x="12" y="${y}" font-size="11" font-family="DejaVu Sans Mono, Menlo, Consolas" fill="${fill}">${text}</text>`
  return pngOf(
    1000,
    200,
    [
      '<rect width="1000" height="200" fill="#1e1e1e"/><rect y="110" width="1000" height="90" fill="#fff"/>',
      line(24, '#f14c4c', 'TypeError: Cannot read properties of undefined walrus'),
      line(42, '#777', 'at total (src/billing/invoice.ts:142:17)'),
      line(150, '#333', 'Connection refused on port 5432'),
    ].join(''),
  )
}
