/** Models, every page of Settings, and what a missing folder and a broken settings file show. */
import { appendFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { writeServers } from '../mcp.ts'
import { API_TOKEN, INFRA } from './content.ts'
import type { Guide, Leg } from './guide.ts'

async function models(guide: Guide): Promise<void> {
  const { app } = guide
  await guide.open(app.button(/^Model: /), async () => {
    await guide.see('endpoints', 'Your endpoints')
    await guide.turnTo('Get models')
    await guide.see('get models', guide.dialog.getByRole('list', { name: 'Catalogue' }))
    await guide.turnTo('My models')
    await app.stubOpenDialog(guide.path('models'))
    await app.button('Add folder…').click()
    await expect(guide.dialog).toContainText('Added 1 model')
    await app.button(/^Settings of Mistral/).click()
    await guide.see('my models', 'GPU layers')
  })
}

async function settings(guide: Guide): Promise<void> {
  const { app } = guide
  const broken = { command: 'sh', args: ['-c', 'echo No database at db.sqlite >&2; exit 2'] }
  writeServers(app.folders.dataDir, { 'company-wiki': { command: 'wiki', disabled: true }, orders: broken })
  await app.chooseProject(guide.path('shop'))
  /** What shows that each page is drawn, and the button that opens more of it. */
  const pages: Record<string, [sign: string, button?: string]> = {
    Model: ['Context window'],
    Images: ['Vision server'],
    Tasks: ['Turn cap'],
    Sessions: ['Asleep after'],
    Rules: ['Save rule', 'Add rule'],
    Approvals: ['Revoke'],
    Desktop: ['Theme'],
    Instructions: ['tokens in all'],
    Skills: ['release-notes'],
    Memory: ['tokens in all', 'Add memory'],
    'MCP servers': ['No database at db.sqlite', 'Start orders'],
    Hooks: ['Save hook', 'Add hook'],
    Bundles: ['Install example'],
    'Local API': ['Infer sessions'],
  }
  await guide.open(app.button('Settings'), async () => {
    const tabs = guide.dialog.getByRole('tab')
    await expect(tabs).toHaveText(Object.keys(pages))
    await expect(tabs.last()).toBeInViewport({ ratio: 1 })
    for (const [name, [sign, button]] of Object.entries(pages)) {
      await guide.turnTo(name)
      if (button) await app.button(button).click()
      await guide.see(`settings, ${name}`, guide.dialog.getByRole('tabpanel').getByText(sign))
    }
    await guide.dialog.getByRole('switch', { name: 'Infer sessions' }).click()
    await guide.dialog.getByRole('switch', { name: 'Serve the local API' }).click()
    const url = await guide.dialog.getByText(/^http:.*\/v1$/).innerText()
    await fetch(`${url}/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${API_TOKEN}`, 'x-session-id': 'nightly-report-generator' },
      body: JSON.stringify({ messages: [{ role: 'user', content: 'Weather in Oslo?' }] }),
    })
    await guide.see('the API, listening', app.button('Copy address'))
  })
  await guide.open(app.button(/^Memories: /), () => guide.see('memories', guide.dialog))
}

async function oddStates(guide: Guide): Promise<void> {
  const { app } = guide
  await app.menu('search')
  await guide.dialog.getByRole('combobox').fill('Weather in Oslo')
  await guide.dialog.getByRole('option').first().click()
  await guide.see('a session of the API', 'Read-only')
  renameSync(guide.path(INFRA), guide.path('moved'))
  await app.row('Add CSV export').click()
  await guide.see('a missing folder', app.button('Locate folder…'))
  appendFileSync(join(app.folders.dataDir, 'config.yaml'), 'max_turns: lots\n')
  await guide.see('broken settings', 'No task starts until')
}

export const SETTINGS_LEGS: Leg[] = [models, settings, oddStates]
