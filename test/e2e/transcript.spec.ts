import { expect, test } from '../support/app.ts'
import { expectTurns } from '../support/expect-turns.ts'
import { serveOnLoopback } from '../support/loopback.ts'
import { call } from '../support/scripted-endpoint.ts'

test('HTML in an answer stays text, and nothing in it loads or runs', async ({ launch, endpoint }) => {
  const requests: unknown[] = []
  const server = await serveOnLoopback((request, response) => {
    requests.push(request.url)
    response.end()
  })
  try {
    const html = `<img src="${server.url}/a" onerror="document.title = 'ran'"><script>document.title = 'ran'</script>`
    const text = `${html}\n\n![chart](${server.url}/b) [trap](javascript:document.title='ran') [docs](${server.url}/c)`
    endpoint.script('Show it', { text })
    const app = await launch()
    await app.startSession('Show it')
    const answer = app.page.getByRole('article', { name: 'Agent' })
    await expect(answer.getByRole('link')).toHaveText(['Image: chart', 'docs'])
    await expect(answer).toContainText(html)
    await expect(answer.locator('img, script')).toHaveCount(0)
    await answer.getByText('trap').click()

    const opened = await app.electron.evaluateHandle(({ shell }) => {
      const urls: string[] = []
      shell.openExternal = async (url) => void urls.push(url)
      return urls
    })
    await answer.getByRole('link', { name: 'docs' }).click()
    await expect.poll(() => opened.jsonValue()).toEqual([`${server.url}/c`])
    await expect(app.page).toHaveTitle('Flotilla')
    expect(requests).toEqual([])
  } finally {
    await server.stop()
  }
})

test('a long transcript draws only what is near the view, and follows its end', async ({
  launch,
  endpoint,
}) => {
  const steps = Array.from({ length: 90 }, (_, step) => ({
    thought: 'One more.',
    text: `Step ${step}.`,
    ...call('read', { path: `${step}.txt` }),
  }))
  const files = Object.fromEntries(steps.map((_, step) => [`${step}.txt`, 'x']))
  const model = endpoint.script('Read everything', ...steps, { text: 'That was all.' })
  const app = await launch({ files })
  await app.startSession('Read everything')
  await expectTurns(model, steps.length)
  await app.expectMark('Read everything', 'idle')
  await expect(app.transcript.getByText('That was all.')).toBeInViewport()
  expect(await app.transcript.locator('.item').count()).toBeLessThan(steps.length)

  await app.page.reload()
  await expect(app.transcript.getByText('That was all.')).toBeInViewport()
  await app.transcript.press('Home')
  await expect(app.transcript.getByText('Step 0.')).toBeInViewport()
  await expect(app.transcript).not.toContainText('That was all.')
  await app.button('Jump to latest').click()
  await expect(app.transcript.getByText('That was all.')).toBeInViewport()

  await test.step('a click is taken while it scrolls', async () => {
    const thought = app.fold(/Thought/).last()
    const box = await thought.boundingBox()
    await app.transcript.evaluate(async (scroller) => {
      let by = 1
      setInterval(() => {
        by = -by
        scroller.scrollBy(0, by)
      }, 16)
      await new Promise((resolve) => scroller.addEventListener('scroll', () => setTimeout(resolve, 50)))
    })
    await app.page.mouse.click(box.x + 20, box.y + box.height / 2)
    await expect(thought).toHaveAttribute('aria-expanded', 'true')
  })
})
