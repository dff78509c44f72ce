/** One session, from its first task to its review. */
import { expect } from '@playwright/test'
import { call, gate, type ScriptedReply } from '../scripted-endpoint.ts'
import { ANSWER, FIX, LONG_PATH } from './content.ts'
import type { Guide, Leg } from './guide.ts'

function counted(...replies: ScriptedReply[]): ScriptedReply[] {
  return replies.map((reply, turn) => ({
    usage: { input: 2400 + turn * 600, cached: turn % 6 === 0 ? 0 : 1940 + turn * 600, output: 140 },
    ...reply,
  }))
}

async function task(guide: Guide): Promise<void> {
  const { app, endpoint } = guide
  const [child, answer] = [gate(), gate()]
  endpoint.script(
    FIX.slice(0, 30),
    ...counted(
      { thought: 'The hour suggests a time zone.', ...call('read', { path: 'src/date.ts' }) },
      call('search', { pattern: 'getDate' }),
      call('shell', { command: `cat ${LONG_PATH}` }),
      call('shell', { command: 'git push --force' }),
      call('memory', { action: 'remember', text: 'All dates in the shop are stored in UTC.' }),
      call('query', {
        path: 'orders.csv',
        sql: 'SELECT zone, sum(total) AS total FROM orders GROUP BY zone',
      }),
      call('delegate', { task: 'Find every other use of local dates in the checkout package' }),
      { text: 'A child is looking for other uses.' },
      { text: 'There are none, so I think that it is done.' },
      call('edit', { path: 'src/date.ts', old: 'getDate', new: 'getUTCDate' }),
      call('write', {
        path: LONG_PATH,
        content: "test('midnight', () => {\n  expect(day(at)).toBe(31)\n})\n",
      }),
      { text: ANSWER, gate: answer },
      { text: 'The zone was read as local time. `day()` now uses UTC, and a test covers midnight.' },
    ),
  )
  endpoint.script('Find every other use', ...counted({ text: 'There is **no** other use.', gate: child }))
  await app.send(FIX)
  await guide.see('waiting for a child', 'Waiting for 1 child')
  child.release()
  await answer.reached
  await app.send('Then update the changelog, and tell me which other packages read the local date')
  await app.prompt.fill('And the docs')
  await guide.see('generating, with a queue', 'The invoices may')
  await app.button('Cancel queued prompt').click()
  await app.prompt.fill('')
  answer.release()
  await expect(app.fold(/check passed/i)).toBeVisible()
  await expect
    .poll(() => app.transcript.evaluate((box) => box.scrollHeight - box.clientHeight - box.scrollTop))
    .toBeLessThan(2)
  await guide.see('answered', app.fold(/check passed/i))
}

async function transcript(guide: Guide): Promise<void> {
  const { app } = guide
  const prompt = app.transcript.getByRole('article', { name: 'You', exact: true })
  await app.transcript.press('Home')
  await expect(prompt).toBeInViewport({ ratio: 1 })
  await guide.see('the start of a transcript', app.button('Jump to latest'))
  await app.button('Edit prompt').press('Enter')
  await guide.see('editing a prompt', app.button('Send edit'))
  await app.button('Cancel').click()
  await guide.open(app.button('Rewind to before this prompt'), () => guide.see('rewind', 'Files only'))
  for (const fold of [/^shell cat/, /^query/]) await app.fold(fold).click()
  await app.transcript.getByRole('table').first().scrollIntoViewIfNeeded()
  await guide.see('opened calls', app.transcript.getByRole('columnheader', { name: 'total' }))
  await app.button('Jump to latest').click()
  await app.send('/note The release is on Friday')
  await app.send('/compact')
  await app.fold(/^Compacted/).click()
  await guide.see('compacted, with a note', 'You asked for it.')
}

async function inspector(guide: Guide): Promise<void> {
  const { app } = guide
  await app.status.getByRole('button', { name: /^Total/ }).click()
  await app.status.getByRole('button', { name: /^Memories/ }).click()
  await app.status.getByRole('button', { name: /^Tools/ }).click()
  await guide.see('status, unfolded', app.status.getByRole('switch'))
  await guide.turnTo('Calls')
  await guide.see('calls', app.status.getByRole('table', { name: 'Calls' }))
  await guide.turnTo('Changes')
  const file = app.status.getByRole('button', { name: /date\.ts/ })
  await guide.see('changes', file)
  await file.click()
  await app.page.getByRole('group', { name: /^Changes to/ }).press('Enter')
  await app.page.getByRole('textbox', { name: /^Comment on/ }).fill('Is the database in UTC too?')
  await guide.see('a comment', app.button('Send 1 comment'))
  await app.button('Done').click()
  await app.button('Side by side').click()
  await app.button('Revert').click()
  await guide.see('reverted, with a toast', 'Reverted date.ts')
  await app.button('Back to the transcript').click()
  await guide.turnTo('Status')
}

async function sessionDialogs(guide: Guide): Promise<void> {
  const { app } = guide
  await guide.open(app.button('Session actions'), () => guide.see('session menu', app.page.getByRole('menu')))
  await guide.open(app.button(/^Reminders/), async () => {
    await guide.set('What to do', 'Run the whole test suite in every time zone, and mend whatever fails')
    await guide.see('reminders', guide.dialog.getByRole('listitem'))
  })
  await guide.slash('project', async () => {
    await guide.see('project limits', 'Turn cap')
    await guide.turnTo('Sandbox')
    await guide.set('Writable paths', '~/shared/build output')
    await guide.see('project sandbox', app.button('Remove ~/shared/build output'))
    await guide.turnTo('Worktrees')
    await guide.see('project worktrees', 'Set-up command')
  })
  await guide.slash('usage', () => guide.see('usage', guide.dialog.getByRole('table')))
  await guide.slash('search date', () => guide.see('search', guide.dialog.locator('mark')))
  await guide.open(app.button('Go to…'), () => guide.see('palette', guide.dialog.getByRole('option')))
  await app.send('/export pdf')
  await guide.see('an error toast', 'There is no format')
  await app.send('/fresh')
  await guide.see('fresh start', 'This is a new conversation.')
}

export const SESSION_LEGS: Leg[] = [task, transcript, inspector, sessionDialogs]
