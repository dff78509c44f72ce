import { expect, test } from '@playwright/test'
import { FIRST_ROUND, KINDS } from '../soak/plan.ts'
import { soak } from '../soak/soak.ts'

test('kills of every kind lose nothing, tear no file and leave no process', async () => {
  const { kills, struck, faults } = await soak({ kills: FIRST_ROUND, seed: 1 })
  expect(faults).toEqual([])
  expect(Object.keys(kills).sort()).toEqual(Object.keys(KINDS).sort())
  expect(struck['a running task']).toBeGreaterThan(0)
})
