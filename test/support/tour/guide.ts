import { join } from 'node:path'
import { expect, type Locator, type Page } from '@playwright/test'
import type { App } from '../app-driver.ts'
import type { ScriptedEndpoint } from '../scripted-endpoint.ts'

export type Leg = (guide: Guide) => Promise<void>

/** The moves that the tour's legs share. */
export class Guide {
  readonly app: App
  readonly endpoint: ScriptedEndpoint
  readonly #onScreen: (name: string, page: Page) => Promise<void>

  constructor(app: App, endpoint: ScriptedEndpoint, onScreen: (name: string, page: Page) => Promise<void>) {
    this.app = app
    this.endpoint = endpoint
    this.#onScreen = onScreen
  }

  get dialog(): Locator {
    return this.app.page.getByRole('dialog')
  }

  path(name: string): string {
    return join(this.app.folders.root, name)
  }

  /** Gives the window its smallest size. */
  async shrink(): Promise<void> {
    await this.app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0]?.setSize(900, 600),
    )
    await expect.poll(() => this.app.page.evaluate(() => innerWidth <= 900)).toBe(true)
  }

  /** Stops at a screen, once `sign` shows that it is drawn. Text is looked for anywhere in the window. */
  async see(name: string, sign: Locator | string): Promise<void> {
    const shown = typeof sign === 'string' ? this.app.page.getByText(sign) : sign
    await expect(shown.filter({ visible: true }).first()).toBeVisible()
    await this.#onScreen(name, shown.page())
  }

  /** Opens a dialog or a menu from the keyboard. Escape must close it and give the focus back. */
  async open(opener: Locator, inside: () => Promise<void>): Promise<void> {
    await opener.press('Enter')
    await inside()
    await this.#escapeTo(opener)
  }

  /** The same for the dialog of a `/` command. */
  async slash(command: string, inside: () => Promise<void>): Promise<void> {
    await this.app.prompt.fill(`/${command}`)
    await this.app.prompt.press('Enter')
    await inside()
    await this.#escapeTo(this.app.prompt)
  }

  turnTo(tab: string): Promise<void> {
    return this.app.page.getByRole('tab', { name: tab, exact: true }).click()
  }

  async choose(menu: RegExp, choice: RegExp): Promise<void> {
    await this.app.button(menu).click()
    await this.app.page.getByRole('menuitemradio', { name: choice }).click()
  }

  async set(label: string, text: string): Promise<void> {
    const field = this.dialog.getByLabel(label, { exact: true })
    await field.fill(text)
    await field.press('Enter')
  }

  async #escapeTo(opener: Locator): Promise<void> {
    await this.app.page.keyboard.press('Escape')
    await expect(this.app.page.locator('.dialog, .menu')).toHaveCount(0)
    await expect(opener).toBeFocused()
  }
}
