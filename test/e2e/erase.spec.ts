import { readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { getLlama } from 'node-llama-cpp'
import { backUp } from '../../main/store/backups.ts'
import { openDatabaseToRead } from '../../main/store/database.ts'
import { PUSH_CHANNEL } from '../../shared/channels.ts'
import { type Bridge, type Command, type Reply, type ResultOf, UNDO_MS } from '../../shared/commands.ts'
import { DEFAULT_SETTINGS } from '../../shared/settings.ts'
import { expect, test } from '../support/app.ts'
import { assets } from '../support/assets.ts'
import { pdf } from '../support/documents.ts'
import { findWords, type Marker, trigramMarker, wordMarker } from '../support/find-words.ts'
import { OneWindow } from '../support/one-window.ts'
import { redCircle } from '../support/pictures.ts'
import { present } from '../support/present.ts'
import { makeRepository } from '../support/repository.ts'
import { call, gate, SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'

const ROUTES = [
  ...['prompt', 'title', 'draft', 'queued', 'answer', 'thought', 'command', 'output', 'file', 'filename'],
  ...['image', 'document', 'note', 'reminder', 'comment', 'child', 'fresh', 'quick', 'system', 'alone'],
  ...['undo', 'scratch'],
]
const SIGN = '𐌰'
const wordOf = (route: string): string => `zq${route}wk`
/** Spaces keep the word's tokens the same wherever it stands. */
const say = (route: string): string => `Of ${wordOf(route)} ${SIGN} here`

async function markers(): Promise<Marker[]> {
  const llama = await getLlama({ gpu: false, build: 'never' })
  const model = await llama.loadModel({ modelPath: assets.denseTiny, vocabOnly: true })
  const words = ROUTES.map((route) => wordMarker(route, wordOf(route), model.tokenize(` ${wordOf(route)}`)))
  await llama.dispose()
  return [...words, trigramMarker(SIGN)]
}

test("a deleted session's words are nowhere in the data folder, even if the app is killed", async ({
  launch,
  endpoint,
}) => {
  const local = { model: assets.denseTiny, context: 8192, max_output: 16, max_turns: 1, slots: 1, threads: 1 }
  const [app, all] = await Promise.all([
    launch({
      files: { 'a.txt': 'a' },
      config: { ...local, gpu: false, thinking: false, titles: false, api: true, api_port: 0 },
    }),
    markers(),
  ])
  const { dataDir, project, root } = app.folders
  const scan = () => findWords(dataDir, all)
  const model = { endpoint: endpoint.url, model: SCRIPTED_MODEL }

  async function send<C extends Command>(command: C): Promise<ResultOf<C['type']>> {
    const reply = (await app.page.evaluate(
      (json) => (globalThis as unknown as { flotilla: Bridge }).flotilla.send(JSON.parse(json)),
      JSON.stringify(command),
    )) as Reply<ResultOf<C['type']>>
    if (!reply.ok) throw new Error(reply.error.message)
    return reply.value
  }
  async function attach(name: string, bytes: Buffer): Promise<string[]> {
    writeFileSync(join(root, name), bytes)
    await send({ type: 'attachment.add-file', session: null, source: 'pick', path: join(root, name) })
    return (await send({ type: 'attachment.pending', session: null })).map(({ id }) => id)
  }
  async function remove(title: string): Promise<void> {
    await app.row(title).click({ button: 'right' })
    await app.page.getByRole('menuitem', { name: 'Delete' }).click()
    await expect(app.row(title)).toHaveCount(0)
  }
  async function chat(route: string, scratch = false): Promise<string> {
    endpoint.script(wordOf(route), { text: 'Done.' })
    const start = { type: 'session.start', project, mode: 'auto', model, worktree: false } as const
    const { session } = await send({ ...start, scratch, text: say(route) })
    await app.expectMark(say(route), 'unseen')
    return session
  }

  await test.step('words enter a session on the real worker from the quick box, and by the API', async () => {
    const quick = await OneWindow.openedBy(app.electron, () => app.menu('quick'))
    await quick.prompt.fill(say('quick'))
    await quick.page.getByLabel('Project').selectOption('chat')
    await Promise.all([
      quick.page.waitForEvent('close'),
      quick
        .button('Start')
        .click()
        .catch(() => undefined),
    ])
    const { url, token } = await send({ type: 'api.read' })
    await expect(app.row(say('quick')).getByRole('img')).not.toHaveAccessibleName(/Running|Waiting/)
    // With one slot, each call has the one before it saved.
    for (const [route, headers] of [
      ['system', { 'x-session-id': 'Client' }],
      ['alone', {}],
    ] as const) {
      const messages = [
        { role: 'system', content: say(route) },
        { role: 'user', content: 'Hello' },
      ]
      const response = await fetch(`${url}/chat/completions`, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}`, ...headers },
        body: JSON.stringify({ messages }),
      })
      expect(response.status, await response.text()).toBe(200)
    }
  })

  await test.step('words enter a session in a worktree by every other route', async () => {
    const held = gate()
    const path = `${wordOf('filename')}.txt`
    const image = `${wordOf('image')}.png`
    endpoint.script(
      wordOf('prompt'),
      { thought: say('thought'), ...call('write', { path, content: say('file') }), gate: held },
      call('read', { path: 'attachment:lease.pdf' }),
      call('look', { image: `attachment:${image}` }),
      call('shell', {
        command: `rm ${path}; printf 'zq%swk' output | tee "$TMPDIR/kept" # ${say('command')}`,
      }),
      call('memory', { action: 'remember', text: 'The user likes tabs.' }),
      call('delegate', { task: say('child') }),
      { text: 'Waiting.' },
      { text: say('answer') },
    )
    endpoint.script(wordOf('child'), { text: say('answer') })
    endpoint.script(wordOf('fresh'), { text: 'Anew.' })
    makeRepository(project)
    await attach('lease.pdf', pdf([{ lines: [wordOf('document')] }]))
    const attachments = await attach(image, redCircle(64))
    const start = { type: 'session.start', project, mode: 'auto', worktree: true } as const
    const limits = { max_turns: 20 }
    const { session } = await send({ ...start, model, limits, attachments, text: say('prompt') })
    await held.reached
    await app.row(say('prompt')).click()
    await app.send(say('queued'))
    await app.button('Cancel queued prompt').click()
    held.release()
    await expect(app.transcript).toContainText(say('answer'))
    await app.expectMark(say('prompt'), 'idle')
    await send({ type: 'session.fresh-start', session })
    await app.send(say('fresh'))
    await expect(app.transcript).toContainText('Anew.')
    await send({ type: 'session.rename', session, title: say('title') })
    await send({ type: 'note.add', session, text: say('note') })
    const schedule = { type: 'every', minutes: 600 } as const
    await send({ type: 'reminder.set', session, text: say('reminder'), schedule })
    const comment = { id: 'c', path: 'a.txt', removed: false, line: 1, code: 'a', text: say('comment') }
    await send({ type: 'review.save-comments', session, comments: [comment] })
    await send({ type: 'draft.save', session, text: say('draft') })
  })

  await test.step('the scanner finds each of them, and in every form', () => {
    const db = present(openDatabaseToRead(dataDir))
    backUp(db, dataDir)
    db.close()
    const found = scan()
    expect(new Set(found.map(({ marker }) => marker))).toEqual(new Set([...ROUTES.slice(0, -2), 'trigram']))
    const places = found.map(({ marker, form, file }) => `${marker} ${form} ${file}`).join('\n')
    for (const place of [
      /quick tokens flotilla\.db/,
      /quick tokens states.*head/,
      /system tokens states.*opening/,
      /alone tokens states.*opening/,
      /file packed text flotilla\.db/,
      /file text history/,
      /prompt text backups/,
      /alone text backups/,
      /prompt text worktrees/,
    ])
      expect(places).toMatch(place)
    expect(readdirSync(join(dataDir, 'images'))).not.toEqual([])
  })

  await test.step('they are deleted from the window, and are gone once the undo has lapsed', async () => {
    await app.electron.evaluate((_electron, undoMs) => {
      const usual = setTimeout
      const hasty = (run: () => void, ms: number, ...rest: []) =>
        usual(run, ms === undoMs ? 500 : ms, ...rest)
      Object.assign(globalThis, { usual, setTimeout: hasty })
    }, UNDO_MS)
    await remove(say('quick'))
    await remove('Client')
    await remove(say('title'))
    await expect(app.page.getByText('Its memories are kept')).toBeVisible()
    await app.electron.evaluate('void (globalThis.setTimeout = globalThis.usual)')
    await app.menu('settings')
    await app.page.getByRole('tab', { name: 'Local API' }).click()
    const alone = app.page.getByRole('region', { name: 'Calls with no session' })
    await expect(alone).toContainText('1 conversation stored')
    await app.button('Erase them').press('Enter')
    await expect(alone).toContainText('No conversations stored')
    await app.page.keyboard.press('Escape')
    await expect.poll(scan).toEqual([])
    expect(readdirSync(join(dataDir, 'images'))).toEqual([])
    expect(statSync(dataDir).mode & 0o077).toBe(0)
  })

  await test.step('the next start erases what a kill caught in its undo, or half erased', async () => {
    await chat('undo')
    const scratch = await chat('scratch', true)
    await remove(say('undo'))
    // A reader keeps the write-ahead log from being emptied, so the erasing cannot end.
    const reader = present(openDatabaseToRead(dataDir))
    reader.exec('BEGIN; SELECT count(*) FROM events')
    await send({ type: 'session.delete', session: scratch })
    await app.kill()
    reader.close()
    expect(new Set(scan().map(({ marker }) => marker))).toEqual(new Set(['undo', 'scratch', 'trigram']))
    await app.start()
    await expect.poll(scan).toEqual([])
  })

  await test.step('an endpoint that is not on this machine has a badge', async () => {
    const badge = app.page.getByTitle('is sent to gpu.invalid')
    await expect(app.page.getByText('Remote')).toHaveCount(0)
    // Only the page is told of it, so that nothing can be sent there.
    const settings = { ...DEFAULT_SETTINGS, endpoint: 'http://gpu.invalid/v1' }
    await app.electron.evaluate(
      ({ BrowserWindow }, { channel, json }) =>
        BrowserWindow.getAllWindows()[0]?.webContents.send(channel, JSON.parse(json)),
      { channel: PUSH_CHANNEL, json: JSON.stringify({ type: 'app', state: { settings } }) },
    )
    await expect(badge).toContainText('Remote')
  })
})
