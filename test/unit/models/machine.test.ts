import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { estimateFit, weightsFit } from '../../../main/models/estimate-fit.ts'
import { gpuMemory } from '../../../main/models/gpu-memory.ts'
import { adoptLoginVariables } from '../../../main/models/login-variables.ts'
import { shelf } from './shelf.ts'

const GB = 2 ** 30

it("reads the largest card's memory from either driver, and 0 where there is none", async () => {
  const { root, put } = shelf()
  const smi = put('nvidia-smi', '#!/bin/sh\necho 4096; echo "[N/A]"; echo 8192\n')
  chmodSync(smi, 0o755)
  put('drm/card0/device/mem_info_vram_total', `${GB / 2}\n`)
  const [cards, none] = [join(root, 'drm'), join(root, 'none')]
  const sizes = await Promise.all([gpuMemory(smi, cards), gpuMemory(none, cards), gpuMemory(none, none)])
  expect(sizes).toEqual([8 * GB, GB / 2, 0])
})

it("counts a card's memory, unless the settings keep the model off it", async () => {
  const needs = { weights: 16.5e9, tokenBytes: 65_536, trained: 262_144, layers: 64 }
  const machine = { memoryBytes: 16 * GB, gpu: true, vramBytes: 24 * GB }
  const wanted = { context: 'auto', slots: 'auto', gpu: true } as const
  expect(await estimateFit(needs, wanted, machine)).toMatchObject({ fits: true, window: 32_768, slots: 3 })
  for (const off of [{ gpu: false }, { gpu_layers: 0 }])
    expect((await estimateFit(needs, { ...wanted, ...off }, machine)).fits).toBe(false)
  expect([weightsFit(16.5e9, machine), weightsFit(16.5e9, { ...machine, vramBytes: 0 })]).toEqual([
    true,
    false,
  ])
})

it("takes the library's variables from the profile, and none that the app was started with", async () => {
  const own = { HF_ENDPOINT: '', HTTPS_PROXY: 'own' }
  const taken = { HF_TOKEN: 'made-up', OLLAMA_MODELS: '/models', no_proxy: 'lan' }
  const profile = Promise.resolve({
    ...taken,
    HF_ENDPOINT: 'other',
    https_proxy: 'other',
    NODE_OPTIONS: '-x',
  })
  expect([await adoptLoginVariables(profile, own), await adoptLoginVariables(profile, own)]).toEqual([
    true,
    false,
  ])
  expect(own).toEqual({ HF_ENDPOINT: '', HTTPS_PROXY: 'own', ...taken })
})
