import { expect, type Locator } from '@playwright/test'

/** Drags real files over an element through Chromium's own input path, and returns the function that lets go. */
export async function dragFiles(target: Locator, files: string[]): Promise<() => Promise<void>> {
  await expect(target).toBeVisible()
  const { x = 0, y = 0, width = 0, height = 0 } = (await target.boundingBox()) ?? {}
  const page = target.page()
  const devtools = await page.context().newCDPSession(page)
  const drag = { x: x + width / 2, y: y + height / 2, data: { items: [], files, dragOperationsMask: 1 } }
  await devtools.send('Input.dispatchDragEvent', { type: 'dragEnter', ...drag })
  await devtools.send('Input.dispatchDragEvent', { type: 'dragOver', ...drag })
  return async () => {
    await devtools.send('Input.dispatchDragEvent', { type: 'drop', ...drag })
    await devtools.detach()
  }
}

export async function dropFiles(target: Locator, ...files: string[]): Promise<void> {
  await (await dragFiles(target, files))()
}
