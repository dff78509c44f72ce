import { MARKS } from '../../shared/rail.ts'
import { expect, test } from '../support/app.ts'
import { examine } from '../support/tour/examine.ts'
import { beginTour, LEGS } from '../support/tour/tour.ts'

test('every screen is accessible in both themes, fits the smallest window and shows the focus', async ({
  launch,
  endpoint,
}) => {
  const named = new Set<string>()
  const guide = await beginTour(launch, endpoint, async (screen, page) => {
    expect.soft(await examine(page, named), screen).toEqual([])
  })
  for (const leg of LEGS) await test.step(leg.name, () => leg(guide))
  expect(named).toEqual(new Set(MARKS))
})
