/** Runs off the window's thread, since compiling a grammar takes longer than many frames. */
import type { ColourAnswer, ColourRequest } from './colour.ts'
import { highlight } from './highlight.ts'

addEventListener('message', async ({ data: { id, code, language } }: MessageEvent<ColourRequest>) => {
  const spans = await highlight(code, language).catch(() => null)
  postMessage({ id, spans } satisfies ColourAnswer)
})
