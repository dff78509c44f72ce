/** Several sessions at once: asks, failures, a worktree, and the rail with every mark. */
import { expect } from '@playwright/test'
import { OneWindow } from '../one-window.ts'
import { writeFiles } from '../repository.ts'
import { call, gate } from '../scripted-endpoint.ts'
import { INFRA } from './content.ts'
import type { Guide, Leg } from './guide.ts'

async function worktree(guide: Guide): Promise<void> {
  const { app, endpoint } = guide
  const prompt = 'Move the staging cluster to the Frankfurt region before the audit'
  endpoint.script(
    prompt,
    call('read', { path: 'main.tf' }),
    call('edit', { path: 'main.tf', old: 'eu-north-1', new: 'eu-central-1' }),
    { text: 'It is in Frankfurt now.' },
  )
  await app.chooseProject(guide.path(INFRA))
  await app.page.getByRole('switch', { name: 'Worktree' }).check()
  await guide.see('new session, in a worktree', 'A worktree leaves your files alone')
  await app.send(prompt)
  await expect(app.button('Apply to project')).toBeVisible()
  await app.fold(/^edit/).click()
  await guide.see('a worktree to apply', app.transcript.getByRole('group', { name: /^Changes to/ }))
  await guide.open(app.button('Commit…'), () => guide.see('commit', guide.dialog))
  await guide.open(app.button('Discard'), () => guide.see('discard', guide.dialog))
  await guide.slash('delete', () => guide.see('delete with work', guide.dialog))
  await guide.slash('worktrees', () => guide.see('worktrees', guide.dialog.getByRole('listitem')))
  writeFiles(guide.path(INFRA), { 'main.tf': 'region = "us-east-1"\n' })
  await app.button('Apply to project').click()
  await guide.see('a conflict', 'Nothing was applied')
}

async function asks(guide: Guide): Promise<void> {
  const { app, endpoint } = guide
  endpoint.script(
    'Migrate the config',
    call('ask-user', {
      question: 'Which format should the new configuration have?',
      options: ['YAML', 'TOML, with one file for each environment and a shared file for the defaults'],
    }),
    call('write', {
      path: 'config/environments/staging.yaml',
      content: 'region: eu-central-1\nreplicas: 3\n',
    }),
    call('shell', { command: 'tail -f config/environments/staging.yaml', background: true }),
    call('shell', { command: 'npm install --save-dev yaml @types/node && npm run migrate -- --all' }),
  )
  await app.chooseProject(guide.path(INFRA))
  await guide.choose(/^Mode: /, /^Ask/)
  await app.send('Migrate the config')
  await guide.see('a question', app.ask('Question'))
  await app.button('YAML').click()
  await guide.see('approving an edit', app.ask('Approval'))
  await app.button('Allow').click()
  await expect(app.ask('Approval')).toContainText('tail -f')
  await app.page.getByRole('radio', { name: 'For this project' }).check()
  await app.button('Allow').click()
  await expect(app.ask('Approval')).toContainText('npm install')
  await app.button(/^Stop job/).scrollIntoViewIfNeeded()
  await app.page.getByRole('radio', { name: 'For this project' }).check()
  await guide.see('approving a command, with a job', 'until you revoke it')
}

async function planAndScratch(guide: Guide): Promise<void> {
  const { app, endpoint } = guide
  endpoint.script('Plan the upgrade', { text: '1. Pin the providers.\n2. Upgrade staging first.' })
  endpoint.script('Translate', { error: { status: 500, message: 'CUDA error: out of memory' } })
  await app.menu('new-session')
  await guide.choose(/^Mode: /, /^Plan/)
  await app.send('Plan the upgrade')
  await guide.see('a plan', app.button('Approve and run'))
  await app.menu('new-session')
  await app.page.getByRole('switch', { name: 'Scratch' }).check()
  await app.send('Translate this letter')
  await guide.see('a failed task', app.button('Resume'))
  await guide.slash('delete', () => guide.see('erase', guide.dialog))
}

async function everyMark(guide: Guide): Promise<void> {
  const { app, endpoint } = guide
  const [fails, finishes] = [gate(), gate()]
  endpoint.script('Summarise Q3', { error: { status: 503, message: 'The model is loading' }, gate: fails })
  endpoint.script('Add CSV export', { text: 'The export is in the Orders menu.', gate: finishes })
  endpoint.script('Review the logs', { text: 'Reading', gate: gate() })
  for (const prompt of ['Summarise Q3', 'Add CSV export', 'Review the logs']) {
    await app.menu('new-session')
    await guide.choose(/^Mode: /, /^Plan/)
    await app.send(prompt)
    await expect(app.transcript).toBeVisible()
  }
  fails.release()
  await expect(app.page.locator('.announcer')).toContainText('Summarise Q3. Failed: ')
  finishes.release()
  await app.expectMark('Add CSV export', 'unseen')
  await app.send('/pause-all')
  await app.menu('new-session')
  await guide.choose(/^Mode: /, /^Plan/)
  await app.send('Rotate the keys')
  await guide.see('paused, with a busy rail', app.button('Resume tasks'))
  await app.row('Asleep 14').click()
  await app.expectMark('Old 2', 'asleep')
  await guide.see('sleeping sessions', app.row('Old 2'))
  await app.row('Asleep 14').click()
  await app.button('Resume tasks').click()
  await app.row('Add CSV export').click()
  await guide.see('a recap', 'While you were away')
}

async function otherWindows(guide: Guide): Promise<void> {
  const { app } = guide
  const quick = await OneWindow.openedBy(app.electron, () => app.menu('quick'))
  await guide.see('quick box', quick.prompt)
  await quick.page.getByLabel('Project').selectOption('shop')
  await quick.prompt.fill('Explain @')
  await guide.see('quick box, files', quick.page.getByRole('option', { name: /date\.ts/ }))
  await quick.close()
  await app.row('Migrate the config').click()
  const own = await OneWindow.openedBy(app.electron, () => app.menu('open-window'))
  const window = await app.electron.browserWindow(own.page)
  await window.evaluate((window) => window.setSize(600, 480))
  await expect.poll(() => own.page.evaluate(() => innerWidth <= 600)).toBe(true)
  await guide.see('a window of its own', own.ask('Approval'))
  await own.close()
}

export const FLEET_LEGS: Leg[] = [worktree, asks, planAndScratch, everyMark, otherWindows]
