import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withheld } from '../../../main/engine/profiles/generic-guidance.ts'
import { type Circumstances, planVision } from '../../../main/images/vision/plan.ts'
import { inkOf } from '../../../main/ocr/ink.ts'
import type { Message } from '../../../shared/messages.ts'

const model = (name: string, gb: number) => ({
  id: name,
  name,
  path: `/${name}`,
  projector: '/p',
  bytes: gb * 1e9,
})
const USUAL: Circumstances = {
  setting: 'auto',
  own: '/own',
  models: [model('large', 9), model('own', 4), model('small', 0.5)],
  server: { from: 'path', path: '/llama-server' },
  available: 16e9,
  running: null,
}

test.for<[string, Partial<Circumstances>, string]>([
  ['its own model where a second copy fits', {}, 'own'],
  ['a small one where it does not', { available: 3e9 }, 'small'],
  ['a small one for a model with no projector', { own: '/text' }, 'small'],
  [
    'the model that the server holds, whose memory is taken already',
    { available: 1e8, running: '/own' },
    'own',
  ],
  ['the one that the user chose', { setting: 'LARGE' }, 'large'],
  ['no large one unasked', { own: null, models: [model('large', 9)] }, 'model'],
  ['none with too little memory', { available: 1e9 }, 'memory'],
  ['none with no server', { server: null }, 'server'],
  ['no other in place of a chosen one that is gone', { setting: '/gone' }, 'chosen'],
  ['none when turned off', { setting: 'off' }, 'off'],
])('a session gets %s', ([, change, expected]) => {
  const plan = planVision({ ...USUAL, ...change })
  expect(plan.model === null ? plan.lack : plan.model.name).toBe(expected)
})

test('a mark is the same ink on a dark background as on a light one', () => {
  const side = fc.integer({ min: 12, max: 90 })
  const shade = fc.integer({ min: 0, max: 255 })
  fc.assert(
    fc.property(side, side, shade, shade, fc.nat(), (width, height, paper, pen, at) => {
      const data = new Uint8Array(width * height).fill(paper)
      data[at % data.length] = pen
      const ink = inkOf({ data, width, height }).data
      expect(ink.filter((value) => value < 255)).toHaveLength(paper === pen ? 0 : 1)
      expect(inkOf({ data: data.map((value) => 255 - value), width, height }).data).toEqual(ink)
    }),
    { seed: 8, numRuns: 30 },
  )
})

test('a small model is offered look only once the conversation has an image', () => {
  const prompt: Message = { id: 'a', role: 'user', source: 'prompt', text: 'What is it?' }
  const reading: Message = { ...prompt, source: 'note', reading: { hash: 'h', name: 'a.png', by: [] } }
  expect(withheld([prompt], ['look'])).toContain('look')
  expect(withheld([prompt, reading], ['look'])).not.toContain('look')
})
