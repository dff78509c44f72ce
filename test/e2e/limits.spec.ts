import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { call, gate, SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'

const CHECK = 'node check.cjs'
const FILES = {
  'Cargo.toml': '',
  'notes.txt': 'A line of notes.\n'.repeat(200),
  hold: '',
  'check.cjs': `const { existsSync } = require('node:fs')
console.log('checking')
setInterval(() => existsSync('hold') || process.exit(existsSync('fixed') ? 0 : 1), 20)`,
}

test('limits are set, tried, shown, and passed in one click', async ({ launch, endpoint }) => {
  const app = await launch({ files: FILES, config: { titles: false } })
  const { page, transcript } = app
  const file = (name: string): string => join(app.folders.project, name)
  const dialog = page.getByRole('dialog')
  const tags = page.getByRole('list', { name: 'Limits that are set' })
  async function set(label: string, text: string): Promise<void> {
    await dialog.getByLabel(label, { exact: true }).fill(text)
    await dialog.getByLabel(label, { exact: true }).press('Enter')
  }
  async function slash(name: string): Promise<void> {
    await app.prompt.fill(`/${name}`)
    await app.prompt.press('Enter')
  }
  const model = endpoint.script(
    'Mend',
    call('read', { path: 'notes.txt' }),
    { text: 'One.' },
    { text: 'Two.' },
  )

  await test.step('a check is tried before the session exists', async () => {
    await app.stubOpenDialog(app.folders.project)
    await app.button('Choose folder…').click()
    await app.button('Limits').click()
    await expect(app.button('cargo test')).toBeVisible()
    await set('Deadline', '30')
    await app.button('Done').click()
    await expect(dialog.getByRole('alert')).toContainText('with its unit')
    await set('Deadline', '')
    await set('Turn cap', '20')
    await dialog.getByLabel('Done check').fill(CHECK)
    await app.button('Try').click()
    await expect(dialog.getByRole('group', { name: 'Output of the check' })).toContainText('checking')
    rmSync(file('hold'))
    await expect(dialog).toContainText('Already failing (exit 1)')
    await set('Retries', '1')
    await app.button('Save as project default').click()
    await expect(app.button('Project default')).toBeVisible()
    await app.expectAccessible()
    await app.button('Done').click()
    await expect(tags).toContainText(/20 turns.*already failing/)
  })

  await test.step('each run shows, and Continue goes on to a check that passes', async () => {
    await app.send('Mend it')
    await expect(app.fold(/check failed \(exit 1\)/i)).toHaveCount(2)
    await expect(app.row('Mend it')).toContainText('check failing')
    await expect(app.figure('Retries')).toHaveText('1 of 1')
    await app.expectAccessible()
    writeFileSync(file('hold'), '')
    writeFileSync(file('fixed'), '')
    model.add({ text: 'Three.' })
    await app.button('Continue').click()
    await expect(transcript).toContainText('checking')
    rmSync(file('hold'))
    await expect(app.row('Mend it')).toContainText('check passed')
    await expect(app.figure('Check')).toHaveText('passed')
    await slash('limits')
    await expect(dialog.getByLabel('Done check')).toHaveValue(CHECK)
    await expect(dialog).not.toContainText('Already failing')
    await app.button('Done').click()
  })

  await test.step('a compaction shows its summary', async () => {
    await expect(app.status.getByRole('list', { name: 'What fills the window' })).toContainText(
      'Tool results',
    )
    model.add({ text: 'The notes were read, and the check was mended.' })
    await slash('compact')
    await app.fold(/^Compacted/).click()
    await expect(transcript).toContainText('summary by the model')
    await expect(transcript).toContainText('The notes were read')
  })

  await test.step('a deadline that passes while the session is idle is lifted', async () => {
    await slash('limits')
    await set('Deadline', '1s')
    await set('Session ceiling', '100')
    await app.button('Done').click()
    await expect(page.getByText(/^The deadline passed at/)).toBeVisible()
    await expect(app.figure('Deadline')).toHaveText('passed')
    await app.button('Lift').click()
    await expect(app.figure('Deadline')).toHaveText('none')
  })

  await test.step('a ceiling is raised, and the task goes on', async () => {
    const held = gate()
    endpoint.script('', { text: 'Four.', gate: held })
    await app.send('Go on')
    await app.button(/^Raise ceiling to/).click()
    await held.reached
    await app.button('Compact now').click()
    await expect(page.getByRole('list', { name: 'Queued prompts' })).toContainText('Next turn')
    await app.button('Cancel compaction').click()
    held.release()
    await expect(app.fold(/check passed/i)).toHaveCount(2)
  })

  await test.step('usage is charted against the daily ceiling', async () => {
    await app.menu('usage')
    await set('Daily ceiling', '5m')
    await expect(dialog).toContainText('of 5,000,000 tokens today')
    await dialog.getByRole('tab', { name: 'By model' }).click()
    await expect(dialog.getByRole('rowheader')).toHaveText([SCRIPTED_MODEL])
    await app.expectAccessible()
    await set('Daily ceiling', '')
    await expect(dialog.getByRole('meter')).toBeHidden()
    await app.button('Close').click()
  })

  await test.step('the project keeps its defaults', async () => {
    await slash('project')
    await expect(dialog.getByLabel('Done check')).toHaveValue(CHECK)
    await set('Turn cap', '7')
    await app.button('Close').click()
    await app.menu('new-session')
    await expect(tags).toContainText('7 turns')
  })
})
