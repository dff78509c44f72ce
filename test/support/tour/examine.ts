import type { Page } from '@playwright/test'
import { MARK_LABELS, type Mark } from '../../../shared/rail.ts'
import { seriousViolations } from '../axe.ts'
import { focusFaults, layoutFaults, marksShown } from './faults.ts'

/** All that is wrong with the screen as it stands. The marks that have their names are added to `named`. */
export async function examine(page: Page, named: Set<string>): Promise<string[]> {
  const top = await page.evaluate(() => ['.menu', '.dialog'].find((layer) => document.querySelector(layer)))
  const scope = top ?? 'body'
  await page.emulateMedia({ colorScheme: 'dark' })
  const inDark = await seriousViolations(page, { within: top, rules: ['color-contrast'] })
  await page.emulateMedia({ colorScheme: 'light' })
  const faults = [
    ...inDark.map((fault) => `in the dark, ${fault}`),
    ...(await seriousViolations(page, { within: top })),
    ...(await page.evaluate(layoutFaults, scope)),
  ]
  for (const { mark, name, beside } of await page.evaluate(marksShown)) {
    if (name === MARK_LABELS[mark as Mark]) named.add(mark)
    else if (name !== null || beside === '') faults.push(`the mark ${mark} has no name`)
  }
  await page.keyboard.press('Shift')
  return [...faults, ...(await page.evaluate(focusFaults, scope))]
}
