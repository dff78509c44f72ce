/** The parts of the window, found by the roles and names that a screen reader gets. */
import { expect, type Locator, type Page } from '@playwright/test'
import { MARK_LABELS, type Mark } from '../../shared/rail.ts'
import { seriousViolations } from './axe.ts'

export abstract class WindowView {
  abstract get page(): Page

  get rail(): Locator {
    return this.page.getByRole('navigation', { name: 'Sessions' })
  }

  get transcript(): Locator {
    return this.page.getByRole('log', { name: 'Transcript' })
  }

  get status(): Locator {
    return this.page.getByRole('complementary', { name: 'Inspector' })
  }

  get prompt(): Locator {
    return this.page.getByRole('textbox', { name: 'Prompt' })
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true })
  }

  ask(kind: 'Approval' | 'Question'): Locator {
    return this.page.getByRole('region', { name: kind, exact: true })
  }

  row(title: string): Locator {
    return this.rail.getByRole('button', { name: title })
  }

  /** A folded line of the transcript: a tool call, a thought or a note. */
  fold(name: string | RegExp): Locator {
    return this.transcript.getByRole('button', { name })
  }

  figure(name: string): Locator {
    return this.status.locator(`dt:text-is("${name}") + dd`)
  }

  async send(text: string): Promise<void> {
    await this.prompt.fill(text)
    await this.prompt.press('Enter')
    await expect(this.prompt).toHaveValue('')
  }

  async expectMark(title: string, mark: Mark): Promise<void> {
    await expect(this.row(title).getByRole('img')).toHaveAccessibleName(MARK_LABELS[mark])
  }

  /** Fails on any serious or critical violation that axe finds in the window as it is now. */
  async expectAccessible(): Promise<void> {
    expect(await seriousViolations(this.page)).toEqual([])
  }
}
