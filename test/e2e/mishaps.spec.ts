import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PUSH_CHANNEL } from '../../shared/channels.ts'
import { expect, test } from '../support/app.ts'
import type { App } from '../support/app-driver.ts'
import { cli } from '../support/cli.ts'
import { OneWindow } from '../support/one-window.ts'
import { call, gate, SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'

/** It is in every text that the user, the model or a server gives the app. */
const MARK = 'zq7private'

test('a lost folder, a paste past its limit and an item that cannot be drawn each leave a way on, and diagnostics hold none of it', async ({
  launch,
  endpoint,
}) => {
  const model = endpoint.script(`Task ${MARK}`, call('shell', { command: `cat ${MARK}.txt` }), {
    thought: MARK,
    text: `Answer ${MARK}`,
  })
  const app = await launch({
    files: { [`${MARK}.txt`]: MARK },
    env: { FLOTILLA_API_KEY: MARK, FLOTILLA_API_TOKEN: `${MARK}${MARK}`, OTHER: MARK },
    config: {
      endpoint: endpoint.url,
      model: SCRIPTED_MODEL,
      mode: 'unrestricted',
      editor: MARK,
      vision_model: MARK,
      children_hide: [MARK],
      kinds: { [MARK]: { instructions: MARK } },
      rules: [{ id: MARK, command: `^${MARK}`, verdict: 'deny', reason: MARK }],
      hooks: [{ id: MARK, event: 'after_task', command: `echo ${MARK} >&2; exit 1` }],
    },
  })
  const { page, folders } = app
  // Long before its paste: a page reads the clipboard as empty if news of a change arrives in the middle of one.
  await app.electron.evaluate(({ clipboard }) => clipboard.writeText('x'.repeat(1_000_000)))
  await app.startSession(`Task ${MARK}`)
  await expect(app.transcript).toContainText(`Answer ${MARK}`)
  await app.expectMark(`Task ${MARK}`, 'idle')

  await test.step('the folder is located, and the prompt goes again without being typed', async () => {
    const place = join(folders.root, MARK)
    renameSync(folders.project, place)
    await app.send('Write it')
    const notice = page.getByRole('region', { name: 'The project folder is missing' })
    await expect(notice).toBeVisible()
    await expect(app.transcript).toContainText(`Answer ${MARK}`)
    await app.expectAccessible()
    await app.stubOpenDialog(place)
    await app.button('Locate folder…').press('Enter')
    await expect(notice).toBeHidden()
    model.add(call('write', { path: 'new.txt', content: MARK }), { error: { status: 400, message: MARK } })
    await page.getByRole('article', { name: 'Task failed' }).getByRole('button', { name: 'Retry' }).click()
    await expect(page.getByRole('article', { name: 'Task failed' })).toContainText(MARK)
    expect([existsSync(join(place, 'new.txt')), existsSync(folders.project)]).toEqual([true, false])
  })

  await test.step('a paste that is too long is refused whole, and what was typed stays', async () => {
    await app.prompt.fill(MARK)
    await app.electron.evaluate(({ webContents }) => webContents.getAllWebContents()[0]?.paste())
    await expect(page.getByText('Not added: the limit here is 1,000,000 characters.')).toBeVisible()
    await expect(app.prompt).toHaveValue(MARK)
    await app.menu('search')
    await page.getByRole('combobox').fill('kept')
    await page.keyboard.insertText('x'.repeat(497))
    await expect(page.getByText('Not added: the limit here is 500 characters.')).toBeVisible()
    await expect(page.getByRole('combobox')).toHaveValue('kept')
    await page.keyboard.press('Escape')
  })

  await test.step('diagnostics, from the menu and from the palette, hold no marker', async () => {
    const { dataDir, root } = folders
    const url = `http://${MARK}:${MARK}@127.0.0.1:1/${MARK}`
    const mcpServers = {
      [MARK]: { command: MARK, args: [MARK], env: { [MARK]: MARK }, disabled: true },
      web: { url, headers: { authorization: MARK }, disabled: true },
    }
    writeFileSync(join(dataDir, 'mcp.json'), JSON.stringify({ mcpServers }))
    const endpoints = [{ url, name: MARK, key: 'none', models: [MARK] }]
    writeFileSync(
      join(dataDir, 'library.json'),
      JSON.stringify({ added: [join(root, `${MARK}.gguf`)], endpoints }),
    )
    appendFileSync(join(dataDir, 'config.yaml'), `${MARK}: ${MARK}\n`)
    mkdirSync(join(dataDir, 'logs'), { recursive: true })
    appendFileSync(
      join(dataDir, 'logs', 'main.log'),
      `[2027-01-04 14:00:00.123] [warn] library: ENOENT ${url}\n`,
    )
    await expect(page.getByText('No task starts until the file is mended.')).toBeVisible()
    const [first, second] = [join(root, 'menu.json'), join(root, 'palette.json')]
    await app.electron.evaluate(
      async ({ dialog, Menu, shell }, files) => {
        dialog.showSaveDialog = async () => ({ canceled: false, filePath: files.shift() ?? '' })
        await new Promise((resolve) => {
          shell.showItemInFolder = resolve
          Menu.getApplicationMenu()?.getMenuItemById('diagnostics')?.click()
        })
      },
      [first, second],
    )
    await app.rail.getByRole('button', { name: 'Go to…' }).click()
    await page.getByRole('option', { name: 'Export diagnostics' }).click()
    await expect.poll(() => existsSync(second)).toBe(true)
    for (const filePath of [first, second]) {
      const text = readFileSync(filePath, 'utf8')
      expect(text).not.toMatch(new RegExp(`${MARK}|127\\.0|мо[йи] `, 'i'))
      expect(JSON.parse(text)).toMatchObject({
        versions: { electron: expect.stringMatching(/^\d+\./) },
        system: { platform: process.platform },
        gpu: { features: expect.any(Object) },
        engine: { kind: 'endpoint' },
        sandbox: { available: expect.any(Boolean) },
        counts: { sessions: 1, mcpServers: 2, endpoints: 1, lastOutcomes: { 'failed: endpoint': 1 } },
        settings: { readable: false, mode: 'unrestricted', editor: 'set', rules: 1 },
        log: expect.arrayContaining(['2027-01-04 14:00:00.123 warn: library · ENOENT']),
      })
    }
  })

  await test.step('an item that cannot be drawn leaves the others, the composer and the rail', async () => {
    const [{ id }] = JSON.parse(
      (await cli({ ...folders, project: folders.root }, ['sessions', '--json'])).stdout,
    )
    const push = {
      type: 'event',
      session: id,
      event: { type: 'engine-notice', text: { not: 'text' }, at: 1 },
    }
    await app.electron.evaluate(
      ({ webContents }, [channel, push]) => webContents.getAllWebContents()[0]?.send(channel, push),
      [PUSH_CHANNEL, push] as const,
    )
    await expect(app.transcript).toContainText('This part of the transcript could not be drawn.')
    await expect(app.transcript).toContainText('Write it')
    await expect(app.prompt).toHaveValue(MARK)
    await expect(app.rail).toBeVisible()
    await expect
      .poll(() => readFileSync(join(folders.dataDir, 'logs', 'main.log'), 'utf8'))
      .toMatch(/The page failed: TypeError \(is not a function\)\s+at .*flotilla:\/\/app\/assets\//)
    await app.quit()
    expect(app.errors.splice(0)).toEqual([expect.stringMatching(/^TypeError: .*text/)])
  })
})

/** Playwright loses a page that has crashed, so the newest window is read through Electron. */
function shown(app: App): Promise<string> {
  return app.electron.evaluate(({ webContents }) => {
    const contents = webContents.getAllWebContents().toSorted((a, b) => b.id - a.id)[0]
    if (!contents || contents.isCrashed() || contents.isLoading()) return ''
    // A page that dies with the script on its way never answers.
    return new Promise<string>((resolve, reject) => {
      const gone = (): void => resolve('')
      contents.once('render-process-gone', gone)
      contents
        .executeJavaScript("document.body.innerText + ' draft:' + document.querySelector('textarea')?.value")
        .then(resolve, reject)
        .finally(() => contents.off('render-process-gone', gone))
    })
  })
}

function crash(app: App): Promise<void> {
  return app.electron.evaluate(async ({ webContents }) => {
    const contents = webContents.getAllWebContents().toSorted((a, b) => b.id - a.id)[0]
    if (!contents) throw new Error('The app has no page.')
    await new Promise((resolve) => {
      contents.once('render-process-gone', () => setImmediate(resolve))
      process.kill(contents.getOSProcessId(), 'SIGKILL')
    })
  })
}

test('a window that crashes or hangs comes back with its session and draft, and one that keeps crashing asks', async ({
  launch,
  endpoint,
}) => {
  const hold = gate()
  endpoint.script('Alpha', { text: 'Half an answer.', gate: hold })
  const app = await launch()
  await app.startSession('Alpha')
  await expect(app.transcript).toContainText('Half an answer.')
  await app.prompt.fill('Half a thought')

  await test.step("a session's own window hangs", async () => {
    const own = await OneWindow.openedBy(app.electron, () => app.menu('open-window'))
    await expect(own.prompt).toHaveValue('Half a thought')
    await app.desktop.answerWith('Reload')
    // Chromium reports no hang of a page that is being debugged.
    await app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getFocusedWindow()?.webContents.emit('unresponsive'),
    )
    await expect
      .poll(() => shown(app))
      .toMatch(/Half an answer.*This window hung and was reloaded.*draft:Half a thought/s)
    await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getFocusedWindow()?.close())
    await expect.poll(() => app.desktop.windowCount()).toBe(1)
  })

  await test.step('the quick box crashes', async () => {
    const quick = await OneWindow.openedBy(app.electron, () => app.menu('quick'))
    await quick.prompt.fill('A quick thought')
    const log = join(app.folders.dataDir, 'flotilla.db-wal')
    await expect.poll(() => readFileSync(log).includes('A quick thought')).toBe(true)
    await crash(app)
    await expect
      .poll(() => shown(app))
      .toMatch(/This window crashed and was reloaded.*draft:A quick thought/s)
    await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getFocusedWindow()?.close())
    await expect.poll(() => app.desktop.windowCount()).toBe(1)
  })

  await crash(app)
  await expect
    .poll(() => shown(app))
    .toMatch(/Half an answer.*This window crashed and was reloaded.*draft:Half a thought/s)
  await crash(app)
  await expect
    .poll(() => shown(app))
    .toMatch(/Choose a folder and describe.*crashed again, so no session was reopened/s)
  await app.desktop.answerWith('Close Window')
  await crash(app)
  await expect.poll(() => app.desktop.windowCount()).toBe(0)
  expect(await app.desktop.questions()).toEqual([
    expect.stringMatching(/^This window is not responding\./),
    expect.stringMatching(/^This window keeps crashing\. .*Your tasks keep running/),
  ])
  hold.release()
  await app.desktop.expectAttention('unseen', ['◆ Alpha — finished'])
})
