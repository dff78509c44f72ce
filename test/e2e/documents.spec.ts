import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { pdf } from '../support/documents.ts'
import { dropFiles } from '../support/drop.ts'
import { call } from '../support/scripted-endpoint.ts'

test('a dropped PDF is read with its page numbers, and a query shows as a table with its doubt', async ({
  launch,
  endpoint,
}) => {
  const model = endpoint.script(
    'Check the rents',
    call('read', { path: 'attachment:lease.pdf' }),
    call('query', { path: 'rents.csv', sql: 'SELECT flat, sum(rent) AS rent FROM rents GROUP BY flat' }),
    { text: 'Checked.' },
  )
  const app = await launch()
  const pages = [{ lines: ['Lease'] }, { lines: ['No walruses.'] }]
  const files = Object.entries({
    'lease.pdf': pdf(pages),
    'locked.pdf': pdf(pages, { locked: true }),
    'rents.csv': 'flat;rent\nAttic;1.200\nBasement;700\nAttic;50\nTotal;1.950\n',
  }).map(([name, bytes]) => {
    writeFileSync(join(app.folders.root, name), bytes)
    return join(app.folders.root, name)
  })
  await dropFiles(app.prompt, ...files)
  const composer = app.page.locator('.composer')
  await expect(composer.getByRole('alert')).toContainText('locked.pdf is locked with a password')
  await expect(composer).toContainText('2 pages')
  await expect(composer).toContainText('5 lines')

  await app.startSession('Check the rents')
  await expect(app.transcript).toContainText('Checked.')
  expect(model.requests[1]?.messages.at(-1)?.content).toContain('[Page 2]\nNo walruses.')
  await app.button('query rents.csv 2 rows, in doubt').press('Enter')
  await expect(app.transcript.getByRole('columnheader')).toHaveText(['flat', 'rent'])
  await expect(app.transcript.getByRole('cell')).toHaveText(['Attic', '1250', 'Basement', '700'])
  await expect(app.transcript).toContainText('"1.200" in row 2 was read as 1200, but may mean 1.2')
  await app.expectAccessible()
})
