import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { packagedApp } from '../../build/package/layout.ts'
import { expect, test } from '../support/app.ts'
import { assets } from '../support/assets.ts'
import { docx, paragraph, pdf } from '../support/documents.ts'
import { makeFolders } from '../support/folders.ts'
import { errorScreenshot } from '../support/pictures.ts'
import { call } from '../support/scripted-endpoint.ts'

const PROMPT = 'In greet.py, change Hello to Welcome.'
const MODEL_TIME = { timeout: 10 * 60_000 }

test('in the packaged app a real model changes a file, and the session is there after a restart', async ({
  launch,
}) => {
  test.setTimeout(15 * 60_000)
  const outside = makeFolders()
  try {
    const packaged = packagedApp(join(outside.root, 'моё приложение'))
    cpSync(assets.packaged, packaged.folder, { recursive: true, verbatimSymlinks: true })
    const model = join(outside.root, 'моя модель.gguf')
    symlinkSync(assets.smol17b, model)
    const app = await launch({
      executable: packaged.executable,
      files: { 'greet.py': 'print("Hello, Ada")\n' },
      // The two slots take 3 GB in one block, which Electron's own allocator would refuse.
      config: { model: null, slots: 2, temperature: 0, max_turns: 4 },
    })
    expect(await app.electron.evaluate(({ app }) => app.isPackaged)).toBe(true)
    await app.page.getByRole('tab', { name: 'GGUF file' }).click()
    await app.page.getByLabel('Model file').fill(model)
    await app.button('Use this file').click()
    await expect(app.prompt).toBeVisible()

    await app.startSession(PROMPT)
    await expect(app.transcript.getByRole('status')).toContainText(/Reading/, MODEL_TIME)
    const edit = () => app.transcript.getByRole('button', { name: /^edit greet\.py \+1 −1/ })
    await expect(edit()).toBeVisible(MODEL_TIME)
    expect(readFileSync(join(app.folders.project, 'greet.py'), 'utf8')).toBe('print("Welcome, Ada")\n')
    await expect(app.button('Stop')).toBeHidden(MODEL_TIME)

    await app.restart()
    await expect(app.rail).toContainText(PROMPT)
    await expect(edit()).toBeVisible()
    const listed = await execa(packaged.launcher, ['sessions', '--json', '--data-dir', app.folders.dataDir])
    expect(JSON.parse(listed.stdout)).toMatchObject([{ title: PROMPT }])
    await app.quit()
  } finally {
    outside.remove()
  }
})

test('the packaged app finds its own ripgrep, its grammar of bash and its OCR', async ({
  launch,
  endpoint,
}) => {
  const model = endpoint.script(
    'Find it',
    call('shell', { command: 'env git push' }),
    call('search', { pattern: 'walrus' }),
    call('read', { path: 'shot.png' }),
    { error: { status: 400, message: 'image input is not supported' } },
    { text: 'Found.' },
  )
  const app = await launch({
    executable: assets.packagedExecutable,
    files: { 'zoo.txt': 'a walrus\n' },
    config: { rules: [{ id: 'no-push', command: '^git push', verdict: 'deny' }] },
  })
  writeFileSync(join(app.folders.project, 'shot.png'), errorScreenshot())
  await app.startSession('Find it')
  await expect(app.transcript).toContainText('Found.')
  expect(model.requests[1]?.messages.at(-1)?.content).toContain('"no-push" forbids')
  expect(model.requests[2]?.messages.at(-1)?.content).toContain('zoo.txt:1:a walrus')
  expect(model.lastHeard()).toContain('Connection refused on port 5432')
})

test('the packaged app reads a PDF and a DOCX, and queries a CSV', async ({ launch, endpoint }) => {
  const model = endpoint.script(
    'Read them',
    call('read', { path: 'lease.pdf' }),
    call('read', { path: 'lease.docx' }),
    call('query', { path: 'rent.csv', sql: 'SELECT sum(rent) FROM rent' }),
    { text: 'All read.' },
  )
  const app = await launch({
    executable: assets.packagedExecutable,
    files: { 'rent.csv': 'rent\n700\n750\n' },
  })
  writeFileSync(join(app.folders.project, 'lease.pdf'), pdf([{ lines: ['No walruses.'] }]))
  writeFileSync(join(app.folders.project, 'lease.docx'), docx(paragraph('No seals.')))
  await app.startSession('Read them')
  await expect(app.transcript).toContainText('All read.', { timeout: 30_000 })
  expect(model.requests[1]?.messages.at(-1)?.content).toContain('[Page 1]\nNo walruses.')
  expect(model.requests[2]?.messages.at(-1)?.content).toContain('[Page 1]\nNo seals.')
  expect(model.lastHeard()).toContain('1450')
})
