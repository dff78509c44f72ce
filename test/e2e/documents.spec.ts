import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { pdf } from '../support/documents.ts'
import { call } from '../support/scripted-endpoint.ts'

test('a document is read with its page numbers, and a query shows as a table with its doubt', async ({
  launch,
  endpoint,
}) => {
  const model = endpoint.script(
    'Check the rents',
    call('read', { path: 'lease.pdf' }),
    call('query', { path: 'rents.csv', sql: 'SELECT flat, sum(rent) AS rent FROM rents GROUP BY flat' }),
    { text: 'Checked.' },
  )
  const app = await launch({
    files: { 'rents.csv': 'flat;rent\nAttic;1.200\nBasement;700\nAttic;50\nTotal;1.950\n' },
  })
  writeFileSync(
    join(app.folders.project, 'lease.pdf'),
    pdf([{ lines: ['Lease'] }, { lines: ['No walruses.'] }]),
  )
  await app.startSession('Check the rents')
  await expect(app.transcript).toContainText('Checked.', { timeout: 30_000 })
  expect(model.requests[1]?.messages.at(-1)?.content).toContain('[Page 2]\nNo walruses.')
  await expect(app.button('read lease.pdf 2 pages')).toBeVisible()

  await app.button('query rents.csv 2 rows, in doubt').press('Enter')
  await expect(app.transcript.getByRole('columnheader')).toHaveText(['flat', 'rent'])
  await expect(app.transcript.getByRole('cell')).toHaveText(['Attic', '1250', 'Basement', '700'])
  await expect(app.transcript).toContainText('"1.200" in row 2 was read as 1200, but may mean 1.2')
  await app.expectAccessible()
})
