import { expect, it } from 'vitest'
import { CATALOGUE, recommendedModel } from '../../../main/models/catalogue.ts'
import { modelName } from '../../../shared/model-name.ts'

it.each([
  [4, true, 'qwen3.5-4b'],
  [15.3, true, 'qwen3.5-9b'],
  [24, true, 'qwen3.5-9b'],
  [64, true, 'qwen3.8-27b'],
  [64, false, 'qwen3.5-4b'],
])('with %d GB and a GPU %s, recommends %s', (gb, gpu, id) => {
  expect(recommendedModel({ memoryBytes: gb * 2 ** 30, gpu })?.id).toBe(id)
})

it.each([
  [64, 0.5, 'qwen3.5-4b'],
  [32, 6, 'qwen3.5-4b'],
  [64, 8, 'qwen3.5-9b'],
  [16, 24, 'qwen3.8-27b'],
])('with %d GB and a card of %d GB, recommends %s', (gb, card, id) => {
  expect(recommendedModel({ memoryBytes: gb * 2 ** 30, gpu: true, vramBytes: card * 2 ** 30 })?.id).toBe(id)
})

it('gives a downloaded model the name that it had in the catalogue', () => {
  for (const { file, name } of CATALOGUE) expect(modelName(file)).toBe(name)
})

it.each([
  ['/models/smollm2-1.7b-instruct-q4_k_m.gguf', 'smollm2 1.7B instruct'],
  ['C:\\models\\Mistral-7B-v0.2.IQ3_XXS.GGUF', 'Mistral 7B v0.2'],
  ['gpt-oss-120b-mxfp4-00001-of-00003.gguf', 'gpt oss 120B'],
  ['моя модель.gguf', 'моя модель'],
  ['.gguf', '.gguf'],
])('shows %s as %s', (path, name) => {
  expect(modelName(path)).toBe(name)
})
