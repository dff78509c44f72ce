import type { ServerResponse } from 'node:http'
import { expect, test } from 'vitest'
import { imageTokens } from '../../../shared/vision.ts'
import { eventsOf, messagesOf, settled } from '../../support/follow.ts'
import { redCircle } from '../../support/pictures.ts'
import { CHAT, delta, events, json, type Mock, mockServer, type Route } from '../endpoint/mock-server.ts'
import { noticesOf, readingsOf, visionBench } from './bench.ts'

const calls = ['dot.png', 'notes.txt'].map((path, index) => ({
  index,
  id: `call${index}`,
  function: { name: 'read', arguments: JSON.stringify({ path }) },
}))
const READS = events([delta({ tool_calls: calls }, 'tool_calls')])
const DONE = events([delta({ content: 'Done.' }, 'stop')])

const inTurn =
  (...routes: Route[]): Route =>
  (response) =>
    routes.shift()?.(response)
const chats = ({ requests }: Mock) =>
  requests.filter(({ path }) => path === CHAT).map(({ body }) => (body as { messages: object[] }).messages)
const withImage = (mock: Mock) => chats(mock).map((chat) => JSON.stringify(chat).includes('image_url'))

test('a server that takes images gets them after the results, and they count in the context', async () => {
  const mock = await mockServer({ [CHAT]: inTurn(READS, DONE) })
  const { fleet, start, runs } = visionBench(mock.engine)
  const session = start('Look')
  await settled(fleet, session)
  expect(chats(mock)[1]?.slice(-3)).toMatchObject([
    { role: 'tool' },
    { role: 'tool' },
    {
      role: 'user',
      content: [
        { text: '[The image attachment:dot.png]' },
        { image_url: { url: expect.stringMatching(/^data:image\/png;base64,iVBOR/) } },
      ],
    },
  ])
  expect([readingsOf(session), runs()]).toEqual([[], []])
  const [image] = messagesOf(session, 'tool')[0]?.images ?? []
  expect(eventsOf(session, 'context-measured').at(-1)?.parts.results).toBeGreaterThan(
    image ? imageTokens(image) : Number.NaN,
  )
})

test.for([
  ['image input is not supported - hint: you may need to provide the mmproj', false],
  ['The image is too large', true],
] as const)('a server that says "%s" gets the reading instead', async ([message, triesAgain]) => {
  const mock = await mockServer({
    [CHAT]: inTurn(READS, json({ error: { message } }, 500), DONE, READS, DONE),
  })
  const { fleet, start, settings } = visionBench(mock.engine)
  settings.vision_model = 'off'
  const session = start('Look')
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(JSON.stringify(chats(mock)[2])).toContain('OCR found no text')
  expect(noticesOf(session)).toEqual([expect.stringContaining(message)])
  await settled(fleet, start('Again'))
  expect(withImage(mock)).toEqual([false, true, false, false, triesAgain])
})

test.for([true, false])("a server's own word that vision is %s is believed", async (vision) => {
  const servers: Record<string, Route>[] = [
    { '/props': json({ default_generation_settings: {}, modalities: { vision } }) },
    { '/api/v0/models': json({ data: [{ id: 'first', state: 'loaded', type: vision ? 'vlm' : 'llm' }] }) },
    {
      '/api/ps': json({ models: [{ name: 'first' }] }),
      '/api/show': json({ capabilities: vision ? ['vision'] : ['completion'] }),
    },
  ]
  for (const routes of servers) {
    const { engine } = await mockServer(routes)
    const info = await engine.prepare(() => {}, new AbortController().signal)
    expect(info.takesImages ?? false).toBe(vision)
  }
})

test("a steer's image is read instead of sent when it would crowd the window", async () => {
  const held = Promise.withResolvers<ServerResponse>()
  const mock = await mockServer({ [CHAT]: inTurn(held.resolve, DONE) }, { context: 4096 })
  const { fleet, start, settings } = visionBench(mock.engine)
  settings.vision_model = 'off'
  const session = start('Wait')
  const image = await session.attachments.addImage(redCircle(48), 'dot.png')
  const response = await held.promise
  session.tasks.send('And this', { steer: true, attachments: [{ ...image, width: 1568, height: 1568 }] })
  DONE(response)
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(chats(mock)[1]?.at(-1)).toMatchObject({
    content: expect.stringMatching(/^And this\n\n\[The image attachment:dot.png/),
  })
  expect(noticesOf(session)).toEqual([expect.stringContaining('too much of the window')])
})

test("an image that would not fit beside the request's own is read instead of sent", async () => {
  const look = {
    index: 0,
    id: 'call',
    function: { name: 'look', arguments: '{"image":"attachment:dot.png"}' },
  }
  const looks = events([delta({ tool_calls: [look] }, 'tool_calls')])
  const mock = await mockServer({ [CHAT]: inTurn(DONE, looks, DONE) }, { context: 8192 })
  const { fleet, start, settings } = visionBench(mock.engine)
  settings.vision_model = 'off'
  const session = start('Hello')
  await settled(fleet, session)
  const image = await session.attachments.addImage(redCircle(48), 'dot.png')
  session.tasks.send('What is it?', { attachments: [{ ...image, width: 1568, height: 1568 }] })
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect([withImage(mock), readingsOf(session).length]).toEqual([[false, true, true], 1])
})
