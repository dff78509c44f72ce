/** From the first launch to a prompt that is ready to send. */
import { dragFiles } from '../drop.ts'
import { addOldSessions } from '../old-sessions.ts'
import { SCRIPTED_MODEL } from '../scripted-endpoint.ts'
import type { Guide, Leg } from './guide.ts'

async function firstRun(guide: Guide): Promise<void> {
  const { app, endpoint } = guide
  await guide.see('first run', app.button(/^Download Qwen/))
  await app.button('Other models').click()
  await app.button(/^(No internet|This computer is offline)/).click()
  await guide.see('first run, unfolded', app.button(/^Download Qwen/))
  await guide.open(app.button(/^Model: /), async () => {
    await guide.turnTo('My models')
    await guide.see('no models', 'No models yet')
  })
  await guide.turnTo('GGUF file')
  await app.page.getByLabel('Model file').fill(guide.path('models/gone.gguf'))
  await app.button('Use this file').click()
  await guide.see('first run, a missing file', 'does not exist')
  await guide.turnTo('Endpoint')
  await app.page.getByLabel('Endpoint URL').fill(endpoint.url)
  await app.button('Connect').click()
  await guide.see('first run, an endpoint', app.button(`Use ${SCRIPTED_MODEL}`))
  await app.button(`Use ${SCRIPTED_MODEL}`).click()
}

async function emptyStates(guide: Guide): Promise<void> {
  await guide.see('new session, no folder', guide.app.prompt)
  await guide.slash('usage', () => guide.see('no usage', 'No tokens were spent'))
  await guide.slash('worktrees', () => guide.see('no worktrees', 'There are no worktrees'))
  await guide.slash('search walrus', () => guide.see('no results', 'Nothing matches'))
  await guide.slash('approvals', () => guide.see('no approvals', 'For this project'))
  await guide.app.quit()
  await addOldSessions(guide.app.folders, 14)
  await guide.app.start()
  await guide.shrink()
}

async function newSession(guide: Guide): Promise<void> {
  const { app } = guide
  const { page } = app
  await app.chooseProject(guide.path('shop'))
  await guide.see('new session, not trusted', app.button('Review and trust…'))
  await guide.open(app.button('Review and trust…'), async () => {
    await guide.dialog.locator('summary', { hasText: 'greet.sh' }).click()
    await guide.see('trust', 'The staging database')
  })
  await app.button('Review and trust…').click()
  await app.button('Trust').click()
  for (const menu of ['Kind', 'Project', 'Mode', 'Session model'])
    await guide.open(app.button(new RegExp(`^${menu}: `)), () =>
      guide.see(`${menu} menu`, page.getByRole('menu')),
    )
  await guide.open(app.button(/^Sandbox o/), () => guide.see('sandbox', guide.dialog))
  await guide.open(app.button('Limits'), async () => {
    await guide.set('Deadline', '30')
    await guide.see('limits, refused', 'with its unit')
    await guide.set('Deadline', '2h')
    await guide.set('Session ceiling', '200k')
    await guide.set('Done check', 'grep -q getUTCDate src/date.ts')
    await app.button('Try').click()
    await guide.see('limits, a check', 'Already failing (exit')
  })
}

async function firstPrompt(guide: Guide): Promise<void> {
  const { app } = guide
  await app.prompt.fill('/')
  await guide.see('commands', app.page.getByRole('option', { name: /release-notes/ }))
  await app.prompt.fill('Look at @d')
  await guide.see('files', app.page.getByRole('option', { name: /delivery-window/ }))
  await app.prompt.fill('')
  const files = ['failing test.png', 'Delivery terms for the Nordic warehouses, third draft.txt', 'cut.png']
  const drop = await dragFiles(
    app.prompt,
    files.map((name) => guide.path(name)),
  )
  await guide.see('dropping', 'Drop images or documents')
  await drop()
  await guide.see('attachments', 'cut.png cannot be decoded')
  await guide.open(app.button('View failing test.png'), () => guide.see('image', guide.dialog.locator('img')))
}

export const START_LEGS: Leg[] = [firstRun, emptyStates, newSession, firstPrompt]
