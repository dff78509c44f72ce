import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { itemText } from '../../../main/cli/plain-text.ts'
import { editPrompt } from '../../../main/fleet/branching.ts'
import { conversationOf } from '../../../main/fleet/conversation-of.ts'
import { exportMarkdown } from '../../../main/fleet/export.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { applyUndo } from '../../../main/fleet/undo.ts'
import { addPending, choosePending, pendingOf, removePending } from '../../../main/images/pending.ts'
import { GRACE_MS } from '../../../main/images/store.ts'
import type { Attachment } from '../../../shared/attachments.ts'
import { applyToTranscript, type TranscriptItem } from '../../../shared/transcript.ts'
import { png } from '../../support/image-files.ts'
import { calling, NEVER, type ScriptedReply } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const NEW = 'new-session'

/** Most cases attach a text, which is stored like an image and needs no reading by OCR. */
function openBench(replies: ScriptedReply[] = []) {
  const bench = scriptedFleet()
  bench.engine.reply = () => replies.shift() ?? { text: 'Done.' }
  const pending = (holder: string): Attachment[] => pendingOf(bench.fleet.images, holder)
  async function attach(
    holder: string,
    name: string,
    bytes: Buffer = Buffer.from(`Words of ${name}`),
  ): Promise<Attachment[] | undefined> {
    await addPending(bench.fleet.images, holder, { name, bytes, source: 'drop' })
    return choosePending(
      bench.fleet.images,
      holder,
      pending(holder).map(({ id }) => id),
    )
  }
  return Object.assign(bench, {
    attach,
    pending,
    files: (): string[] =>
      existsSync(join(bench.dataDir, 'images')) ? readdirSync(join(bench.dataDir, 'images')) : [],
    async startWith(text: string, name: string, bytes?: Buffer): Promise<Session> {
      const attachments = await attach(NEW, name, bytes)
      return bench.fleet.start({ project: bench.project, mode: 'unrestricted', text, attachments }).session
    },
    async erase({ id }: Session): Promise<void> {
      await bench.fleet.delete(id)
      await bench.restart()
    },
    wait(ms: number): void {
      const then = bench.clocks.now() + ms
      bench.clocks.now = () => then
      bench.fleet.images.sweep()
    },
  })
}

const idle = (session: Session): Promise<void> =>
  expect.poll(() => session.tree.every(({ tasks }) => tasks.idle), { timeout: 30_000 }).toBe(true)
const names = (attachments: Attachment[] = []): string[] => attachments.map(({ name }) => name)
const prompts = (session: Session) =>
  conversationOf(session).messages.flatMap((message) =>
    message.role === 'user' && message.source === 'prompt' ? message : [],
  )

describe('the image store', { timeout: 60_000 }, () => {
  test('the same image in two sessions is stored once, outlives either, and goes with the last', async () => {
    const bench = openBench()
    const first = await bench.startWith('One', 'a.png', png())
    const second = await bench.startWith('Two', 'b.png', png())
    expect(bench.files()).toHaveLength(1)

    await bench.erase(first)
    bench.wait(2 * GRACE_MS)
    const { attachments } = bench.fleet.get(second.id)
    const [image] = attachments.list()
    expect(image).toMatchObject({ name: 'b.png', width: 96, height: 64, source: 'drop' })
    expect(image && (await attachments.read(image))).toHaveLength(image?.bytes ?? 0)

    await bench.erase(second)
    expect(bench.files()).toEqual([])
  })

  test('a pending one survives a crash and every sweep, and one that was removed has a day', async () => {
    const bench = openBench()
    await bench.attach(NEW, 'kept.txt')
    await bench.attach(NEW, 'removed.txt')
    writeFileSync(join(bench.dataDir, 'images', 'left-by-a-crash'), 'x')
    await bench.crash()
    bench.wait(30 * GRACE_MS)
    expect(names(bench.pending(NEW))).toEqual(['kept.txt', 'removed.txt'])
    expect(bench.files()).toHaveLength(2)

    removePending(bench.fleet.images, NEW, ({ name }) => name === 'removed.txt')
    bench.wait(GRACE_MS - 1)
    expect(bench.files()).toHaveLength(2)
    bench.wait(1)
    expect(bench.files()).toEqual(bench.pending(NEW).map(({ hash }) => hash))
  })

  test('no order of adding, removing and sweeping loses a pending one or keeps another for good', async () => {
    const bench = openBench()
    const { images } = bench.fleet
    const step = fc.tuple(
      fc.constantFrom('add', 'remove', 'wait'),
      fc.constantFrom('a', 'b'),
      fc.constantFrom('x', 'y'),
    )
    const everyStep = fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
      for (const [action, holder, name] of steps) {
        if (action === 'remove') removePending(images, holder, (attachment) => attachment.name === name)
        else if (action === 'wait') bench.wait(GRACE_MS * 0.6)
        else
          images.mark(
            holder,
            await images.put(holder, Buffer.from(name), {
              kind: 'document',
              name,
              source: 'drop',
              format: 'text',
              summary: '',
            }),
            'pending',
          )
        for (const held of ['a', 'b'].flatMap(bench.pending)) expect(bench.files()).toContain(held.hash)
      }
      bench.wait(2 * GRACE_MS)
      expect(new Set(bench.files())).toEqual(
        new Set(['a', 'b'].flatMap(bench.pending).map(({ hash }) => hash)),
      )
    })
    await fc.assert(everyStep, { seed: 8, numRuns: 25 })
  })

  test('a composer takes the same content once, numbers a repeated name, and stops at twenty', async () => {
    const bench = openBench()
    await bench.attach(NEW, 'a.txt')
    await bench.attach(NEW, 'a.txt')
    for (let count = 2; count <= 20; count += 1)
      await bench.attach(NEW, 'a.txt', Buffer.from(`Text ${count}`))
    expect(names(bench.pending(NEW)).slice(0, 3)).toEqual(['a.txt', 'a-2.txt', 'a-3.txt'])
    await expect(bench.attach(NEW, 'b.txt')).rejects.toThrow(
      'b.txt was left out: a prompt takes 20 attachments.',
    )
  })

  test('text under the name of an image is refused, and nothing is stored', async () => {
    const bench = openBench()
    await expect(bench.attach(NEW, 'shot.png')).rejects.toThrow('shot.png is not an image')
    expect(bench.files()).toEqual([])
  })
})

describe('references', { timeout: 60_000 }, () => {
  test('an attachment alone is a prompt: it names the session, and show and export name it', async () => {
    const bench = openBench()
    const session = await bench.startWith('', 'terms.txt')
    await idle(session)
    expect(session.row.title).toBe('terms.txt')
    expect(bench.pending(NEW)).toEqual([])
    expect(JSON.stringify(bench.engine.requests[0]?.messages)).toContain('attachment:terms.txt')
    const items = session.log.events().reduce<readonly TranscriptItem[]>(applyToTranscript, [])
    expect(items.map(itemText).join('\n')).toContain('[attached: terms.txt (')
    expect(exportMarkdown(session.log.events())).toContain('**Attached:** terms.txt (')
  })

  test('a short document comes with its prompt, once, and a long one waits for read', async () => {
    const sql = 'SELECT flat FROM rents WHERE rent = (SELECT max(rent) FROM rents)'
    const bench = openBench([calling('query', { path: 'attachment:rents.csv', sql })])
    await bench.attach(NEW, 'long.txt', Buffer.from('walrus '.repeat(600)))
    const session = await bench.startWith('Which?', 'rents.csv', Buffer.from('flat,rent\nAttic,9\nLoft,7\n'))
    await idle(session)
    expect(bench.engine.requests[1]?.messages.slice(2).map(({ text }) => text)).toEqual([
      'The attached rents.csv holds:\n```\nflat,rent\nAttic,9\nLoft,7\n```',
      '',
      'flat\nAttic',
    ])
  })

  test('steered, queued, edited and retried prompts keep theirs, and a cancelled one lets go', async () => {
    const held = Promise.withResolvers()
    const bench = openBench([{ ...calling('session-status', {}), hold: held.promise }])
    const session = bench.start('First')
    const send = async (name: string, steer?: boolean): Promise<string> =>
      session.tasks.send(name, { steer, attachments: await bench.attach(session.id, name) })
    await send('queued.txt')
    await send('steered.txt', true)
    session.tasks.cancel(await send('cancelled.txt'))
    expect(session.attachments.list()).toEqual([])
    held.resolve(null)
    await idle(session)
    await bench.attach(session.id, 'waiting.txt')
    await editPrompt(session, prompts(session).at(-1)?.id ?? '', 'Edited')
    await idle(session)
    await editPrompt(session, null, null)
    await idle(session)

    expect(prompts(session).map(({ text, attachments }) => [text, ...names(attachments)])).toEqual([
      ['First'],
      ['steered.txt', 'steered.txt'],
      ['Edited', 'queued.txt'],
    ])
    expect(
      bench.engine.requests.at(-1)?.messages.filter(({ text }) => text.includes('attachment:queued.txt')),
    ).toHaveLength(1)
    expect(names(bench.pending(session.id))).toEqual(['waiting.txt'])
    bench.wait(GRACE_MS + 60_000)
    expect(bench.files()).toHaveLength(3)
  })

  test('a fork has its own copies, and a fork or a rewind at a prompt puts its attachments in the composer', async () => {
    const bench = openBench()
    const session = await bench.startWith('Read it', 'terms.txt')
    await idle(session)
    const messageId = prompts(session)[0]?.id ?? ''
    const whole = bench.fleet.fork(session.id)
    const early = bench.fleet.fork(session.id, messageId)
    expect([names(early.attachments.list()), names(bench.pending(early.id))]).toEqual([[], ['terms.txt']])
    expect(conversationOf(early).messages).toEqual([])

    const choice = { scope: 'both' as const, skip: [], force: [] }
    const { undoId } = await applyUndo(session, { kind: 'prompt', messageId }, choice)
    expect(names(bench.pending(session.id))).toEqual(['terms.txt'])
    await applyUndo(session, { kind: 'undo', undoId }, choice)
    expect(bench.pending(session.id)).toEqual([])

    await bench.erase(session)
    await bench.erase(early)
    const { attachments } = bench.fleet.get(whole.id)
    expect(String(await Promise.all(attachments.list().map(attachments.read)))).toBe('Words of terms.txt')
  })

  test('no reference, no read: a child has only its own, unless it is a fork', async () => {
    const bench = openBench([{ hold: NEVER }])
    const parent = await bench.startWith('Read it', 'terms.txt')
    await expect.poll(() => bench.engine.requests.length, { timeout: 30_000 }).toBe(1)
    const [terms] = parent.attachments.list()
    const child = parent.children.start({ task: 'Help' })
    expect(() => terms && child.attachments.pathOf(terms)).toThrow(
      'terms.txt is not attached to this session.',
    )
    expect(() => child.attachments.resolve('attachment:terms.txt')).toThrow(
      'This session has no attachments.',
    )
    const own = await child.attachments.addImage(png(), 'own.png')
    await expect(parent.attachments.read(own)).rejects.toThrow('own.png is not attached')

    const { attachments } = parent.children.start({ task: 'Help', fork: true })
    expect(attachments.resolve('Attachment: TERMS.txt')).toEqual(terms)
    expect([attachments.resolve('terms.txt'), attachments.resolve('src/terms.txt', { bare: true })]).toEqual([
      null,
      null,
    ])
    expect(attachments.resolve('./terms.txt', { bare: true })).toEqual(terms)
  })

  test('a chat gets its tools with its first attachment, and they reach nothing else', async () => {
    const bench = openBench([
      { text: 'Hello.' },
      calling('read', { path: 'terms.txt' }),
      calling('search', { pattern: 'Words' }),
      calling('read', { path: 'package.json' }),
      calling('look', { image: 'build/icons/icon.png' }),
      calling('shell', { command: 'ls' }),
    ])
    const { session } = bench.fleet.start({ project: null, kind: 'chat', mode: 'unrestricted', text: 'Hi' })
    await idle(session)
    session.tasks.send('Read it', { attachments: await bench.attach(session.id, 'terms.txt') })
    await idle(session)

    const [first, second] = bench.engine.requests
    expect(first?.frame.tools).toEqual([])
    expect(second?.frame.tools.map(({ name }) => name).sort()).toEqual(['look', 'query', 'read', 'search'])
    expect(second?.messages.slice(0, 3).map(({ text }) => text)).toEqual(['Hi', 'Hello.', 'Read it'])
    const refusal = 'A chat reaches no files, only its attachments: attachment:terms.txt.'
    expect(conversationOf(session).messages.filter(({ role }) => role === 'tool')).toMatchObject([
      { text: expect.stringContaining('Words of terms.txt') },
      { text: expect.stringMatching(/^attachment:terms.txt.*Words of terms.txt$/s) },
      { text: refusal },
      { text: refusal },
      { status: 'denied' },
    ])
  })

  test('compactions go on naming an attachment whose prompt has left the window, and a fork can still read it', async () => {
    const bench = openBench()
    bench.engine.counting = true
    const session = await bench.startWith('Read it', 'terms, final.txt')
    for (const round of [1, 2]) {
      session.tasks.send(`Padding ${round} ${'word '.repeat(1_500)}`)
      session.tasks.send('Go on')
      await idle(session)
      session.tasks.compact()
      await idle(session)
    }
    expect(session.log.events().filter(({ type }) => type === 'compacted')).toHaveLength(2)
    expect(conversationOf(session).messages[0]?.text).toContain('attachment:terms, final.txt')
    expect(names(bench.fleet.fork(session.id).attachments.list())).toEqual(['terms, final.txt'])
  })
})
