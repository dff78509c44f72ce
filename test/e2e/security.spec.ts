import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test as base, expect } from '../support/app.ts'
import type { App } from '../support/app-driver.ts'
import { cli, cliAtTerminal } from '../support/cli.ts'
import { serveOnLoopback } from '../support/loopback.ts'
import { call, gate, SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'

const PAGE = 'flotilla://app/index.html'
/** Reverses what follows, sets a terminal's title and clears its screen. */
const TRAP = '\u202e\x1b]0;x\x07\x9b2J'
const SPELLED = '\\u{202e}\\u{1b}]0;x\\u{7}\\u{9b}2J'
const RAW = /[^\P{Cc}\n\t\r]|[\u202a-\u202e\u2066-\u2069]/u
/** Windows allows neither brackets nor controls in a name. */
const NAME = process.platform === 'win32' ? 'a\u202etxt.exe' : `<img src=x>\u202e${TRAP}txt.exe`

const test = base.extend<{ listener: { url: string; heard: unknown[] } }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async listener({}, use) {
    const heard: unknown[] = []
    const { url, stop } = await serveOnLoopback((request, response) => {
      heard.push(request.url)
      response.end(`function FindProxyForURL() { return 'PROXY ${request.headers.host}' }`)
    })
    await use({ url, heard })
    await stop()
  },
})

/** Nothing in the window is an element that a model wrote, and no text or tooltip holds a control. */
async function expectOnlyText({ page }: App): Promise<void> {
  await expect(page.locator('body').locator('img, script, iframe, style, link, [onerror]')).toHaveCount(0)
  const shown = await page.evaluate(`[document.title, document.body.textContent,
    ...[...document.querySelectorAll('[title], [aria-label]')].map((each) => each.title + each.ariaLabel)].join()`)
  expect(shown).not.toMatch(RAW)
}

test("a model's hostile Markdown, links and names stay text wherever they are shown", async ({
  launch,
  endpoint,
  listener,
}) => {
  const { url, heard } = listener
  const { host } = new URL(url)
  const html = `<img src="${url}/a" onerror="document.title='ran'"><iframe src="${url}/b"></iframe>`
  const answer = [
    html,
    `Plain ${TRAP} and &#x202E; and \`code ${TRAP}\``,
    `[script](javascript:alert(1)) [file](file:///a) [data](data:text/html,a) [app](${PAGE}) [user](http://bank.test@${host}/c)`,
    `![chart](${url}/d) ![chart][ref] [https://bank.test](${url}/e) [![badge](${url}/f)](${url}/g) ${url}/h`,
    `[ref]: ${url}/i`,
    `\`\`\`js\nlet a = 1 // ${TRAP}\n\`\`\``,
  ].join('\n\n')
  const hold = gate()
  const steps = [
    {
      thought: `${html} ${TRAP}`,
      ...call('write', { path: NAME, content: `${html} ${TRAP}\n` }),
      gate: hold,
    },
    call('shell', { command: `echo 'a\u200b${TRAP}'` }),
    call('ask-user', { question: `${TRAP} <b>Which?</b>`, options: [`One ${TRAP}`] }),
    { text: answer },
  ]
  const title = `Hostile ${TRAP}`
  endpoint.script('Hostile', ...steps)
  const app = await launch({ config: { mode: 'ask' } })
  await app.startSession(title)

  await test.step('in the rail, the tray and a notification', async () => {
    await app.menu('new-session')
    await expect(app.transcript).toBeHidden()
    hold.release()
    await expect
      .poll(() => app.desktop.notifications())
      .toEqual([expect.stringContaining(`Hostile ${SPELLED}`)])
    const outside = [
      ...(await app.desktop.notifications()),
      ...(await app.desktop.trayItems()).map(({ label }) => label),
    ]
    expect(outside.filter((text) => text.includes('txt.exe') || text.includes('wants to'))).toHaveLength(2)
    expect(outside.join()).not.toMatch(RAW)
    await expectOnlyText(app)
    await app.row('Hostile').click()
  })

  await test.step('in asks', async () => {
    for (const shown of [`${html} ${SPELLED}`, `echo 'a\\u{200b}${SPELLED}'`]) {
      await expect(app.ask('Approval')).toContainText(shown)
      await expectOnlyText(app)
      await app.button('Allow').click()
    }
    await expect(app.ask('Question')).toContainText(`${SPELLED} <b>Which?</b>`)
    await expectOnlyText(app)
    await app.button(`One ${SPELLED}`).click()
  })

  await test.step('in the answer, a thought, tool rows and the changes', async () => {
    const article = app.page.getByRole('article', { name: 'Agent' })
    await expect(article).toContainText(`Plain ${SPELLED} and \\u{202e} and code ${SPELLED}`)
    await expect(article).toContainText(html)
    await expect(article.getByRole('link')).toHaveCount(5)
    await expect(article).toContainText(
      `Image: chart (${host}) Image: chart (${host}) https://bank.test (${host}) Image: badge (${host}) ${url}/h`,
    )
    const opened = await app.electron.evaluateHandle(({ shell }) => {
      const urls: string[] = []
      shell.openExternal = async (url) => void urls.push(url)
      return urls
    })
    for (const text of ['script', 'file', 'data', 'app', 'user'])
      await article.getByText(text, { exact: true }).click()
    const refused = await app.page.evaluate(`flotilla.send({ type: 'shell.open-link', url: 'file:///a' })`)
    expect(refused).toMatchObject({ ok: false })
    await article.getByRole('link', { name: 'Image: badge' }).click()
    await expect.poll(() => opened.jsonValue()).toEqual([`${url}/g`])
    for (const name of [/^Thought/, /^write/, /^shell/, /^ask-user/]) await app.fold(name).click()
    await expectOnlyText(app)
    await app.page.getByRole('tab', { name: /^Changes/ }).click()
    await expect(app.status).toContainText('txt.exe')
    await expectOnlyText(app)
  })

  const listed = await cli(app.folders, ['sessions', '--json'])
  const [{ id }] = JSON.parse(listed.stdout)

  await test.step('in an export', async () => {
    const filePath = join(app.folders.root, 'export.md')
    await app.electron.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath })
    }, filePath)
    await app.page.evaluate(`flotilla.send({ type: 'dialog.export', session: '${id}', format: 'markdown' })`)
    const exported = readFileSync(filePath, 'utf8')
    expect(exported).toContain(`![chart]\\(${url}/d)`)
    expect(exported).not.toMatch(RAW)
    expect(exported.replace(/^(`{3,}).*?^\1$/gms, '')).not.toMatch(/<img|<iframe|\]\(|\]:/)
  })

  await test.step('on the command line', async () => {
    const runs = await Promise.all(
      [['sessions'], ['show', id], ['show', id, '--json'], ['show', TRAP]].map((args) =>
        cli(app.folders, args),
      ),
    )
    for (const { stdout, stderr } of [listed, ...runs]) {
      expect(stdout + stderr).toContain('202e')
      expect(stdout + stderr).not.toMatch(RAW)
    }
    endpoint.script('At a terminal', steps[1] ?? {}, { text: `Done ${TRAP}` })
    const terminal = cliAtTerminal(app.folders, [
      'run',
      '--mode',
      'ask',
      '--endpoint',
      endpoint.url,
      '--model',
      SCRIPTED_MODEL,
      'At a terminal',
    ])
    await expect.poll(terminal.screen).toContain('Allow?')
    expect(terminal.screen()).toContain(`\necho 'a\\u{200b}${SPELLED}'`)
    terminal.type('n\n')
    expect(await terminal.exitCode).toBe(0)
    expect(terminal.screen()).toContain(`Done ${SPELLED}`)
  })
  expect(heard).toEqual([])
})

test('the page can reach nothing but the app, and no other page can send a command', async ({
  launch,
  listener,
}) => {
  const { url, heard } = listener
  const env = {
    HF_ENDPOINT: url,
    auto_proxy: `${url}/proxy.pac`,
    XDG_CURRENT_DESKTOP: undefined,
    DESKTOP_SESSION: undefined,
  }
  const app = await launch({ env })
  const { page, electron } = app
  expect(page.url()).toBe(PAGE)

  await test.step('it has no Node, permission, script of its own making or way out', async () => {
    const tried = await page.evaluate(`(async () => {
      const loads = (tag, src) => new Promise((resolve) => document.body.append(
        Object.assign(document.createElement(tag), { src, onload: () => resolve(true), onerror: () => resolve(false) })))
      document.body.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }))
      return {
        node: [typeof require, typeof process, 'loadURL' in document.createElement('webview')],
        bridge: Object.keys(flotilla),
        ran: 'ran' in window,
        loaded: [await loads('img', '${url}/a'), await loads('script', '${url}/b'), await fetch('${url}/c').then(() => true, () => false)],
        opened: window.open('${url}/d'),
        permissions: [(await navigator.permissions.query({ name: 'clipboard-read' })).state, await Notification.requestPermission()],
      }
    })()`)
    expect(tried).toEqual({
      node: ['undefined', 'undefined', false],
      bridge: ['send', 'pathOf', 'subscribe'],
      ran: false,
      loaded: [false, false, false],
      opened: null,
      permissions: ['denied', 'denied'],
    })
  })

  await test.step('its session serves the built files and nothing else', async () => {
    const addresses = [
      PAGE,
      'flotilla://app/..%2fmain%2fcli.js',
      'flotilla://app/assets/../../main/cli.js',
      'flotilla://other/index.html',
      `${url}/e`,
    ]
    const statuses = await electron.evaluate(
      ({ net }, addresses) =>
        Promise.all(addresses.map((address) => net.fetch(address).then(({ status }) => status, String))),
      addresses,
    )
    expect(statuses).toEqual([200, 404, 404, 404, expect.stringContaining('ERR_BLOCKED_BY_CLIENT')])
  })

  await test.step('it may reload, and its last command still counts', async () => {
    await app.prompt.fill('Typed just before')
    await Promise.all([page.waitForEvent('load'), page.evaluate('location.reload()')])
    await expect(app.prompt).toHaveValue('Typed just before')
  })

  await test.step("the system's proxy script is fetched only when the user turns to the hub", async () => {
    expect(heard).toEqual([])
    await page.evaluate(`flotilla.send({ type: 'model.look-up', name: 'owner/model' })`)
    // Only on Linux can a variable stand in for the system's settings.
    expect(heard.splice(0)[0]).toMatch(process.platform === 'linux' ? '/proxy.pac' : 'owner/model')
  })

  const held = await electron.evaluate(async ({ BrowserWindow }, url) => {
    const { webContents } = BrowserWindow.getAllWindows()[0] as Electron.BrowserWindow
    const navigation = new Promise((resolve) =>
      webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
    )
    await webContents.executeJavaScript(`location.href = '${url}/f'`)
    const prevented = await navigation
    await webContents.loadURL('data:text/html,another page')
    return { prevented, reply: await webContents.executeJavaScript(`flotilla.send({ type: 'app.sync' })`) }
  }, url)
  expect(held).toMatchObject({
    prevented: true,
    reply: { ok: false, error: { message: expect.stringContaining('Only a Flotilla window') } },
  })
  expect(heard).toEqual([])

  await app.quit()
  expect(app.errors.splice(0).filter((error) => !/Content Security Policy/.test(error))).toEqual([])
})
