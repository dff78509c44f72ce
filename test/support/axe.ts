import { AxeBuilder } from '@axe-core/playwright'
import { expect, type Page } from '@playwright/test'

/** Text that is fading in has less contrast than it will have. */
async function untilStill(page: Page): Promise<void> {
  const still = (): boolean =>
    document
      .getAnimations()
      .every(
        ({ playState, effect }) => playState !== 'running' || effect?.getTiming().iterations === Infinity,
      )
  // waitForFunction would evaluate the text again inside the page, which the CSP refuses.
  await expect.poll(() => page.evaluate(still), { intervals: [30] }).toBe(true)
}

/** What axe finds serious or critical, by all its rules or by the given ones. */
export async function seriousViolations(
  page: Page,
  { within, rules }: { within?: string; rules?: string[] } = {},
): Promise<string[]> {
  await untilStill(page)
  // Loading axe takes longer than a run, and the builder would do it twice for each.
  const axeSource = (await page.evaluate(() => 'axe' in window)) ? ';' : undefined
  // The default mode opens a second page, which Electron cannot do.
  const builder = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ['violations'] })
  if (within) builder.include(within)
  if (rules) builder.withRules(rules)
  const { violations } = await builder.analyze()
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))
}
