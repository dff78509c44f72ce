import { expect, it } from 'vitest'
import { withTyped } from '../../../renderer/models/model-fields.ts'

it.each([
  ['context', '16k', { context: 16_384 }],
  ['context', '32,768', { context: 32_768 }],
  ['context', ' Auto ', { context: 'auto' }],
  ['temperature', '0,7', { temperature: 0.7 }],
  ['gpu_layers', '0', { gpu_layers: 0 }],
  ['top_k', 'auto', {}],
  ['slots', '', {}],
] as const)('reads %s typed as "%s"', (key, text, settings) => {
  expect(withTyped({ [key]: 1 }, key, text)).toEqual({ settings })
})

it.each([
  ['context', '12'],
  ['slots', '1.5'],
  ['top_p', '0'],
  ['temperature', 'warm'],
] as const)('refuses %s typed as "%s", with its range', (key, text) => {
  expect(withTyped({}, key, text)).toEqual({ error: expect.stringContaining('must be') })
})
