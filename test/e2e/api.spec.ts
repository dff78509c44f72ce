import { expect, test } from '../support/app.ts'
import { call } from '../support/scripted-endpoint.ts'

test('Settings turns the local API on, and its calls show as a read-only session', async ({
  launch,
  endpoint,
}) => {
  endpoint.script('Weather in Oslo?', call('weather', { city: 'Oslo' }), { text: 'It snows.' })
  const app = await launch({ config: { api_port: 0 }, env: { FLOTILLA_API_TOKEN: undefined } })
  const { page } = app
  const connection = page.getByRole('region', { name: 'Connection' })
  const tools = [{ type: 'function', function: { name: 'weather' } }]
  let url = ''
  let token = ''
  const post = (...messages: object[]) =>
    fetch(`${url}/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ tools, messages: [{ role: 'user', content: 'Weather in Oslo?' }, ...messages] }),
    })

  await test.step('it is off until the switch is pressed, and then shows its address and token', async () => {
    await app.menu('settings')
    await page.getByRole('tab', { name: 'Local API' }).click()
    await expect(page.getByRole('switch', { name: 'Serve the local API' })).not.toBeChecked()
    await page.getByRole('switch', { name: 'Infer sessions' }).press('Space')
    await page.getByRole('switch', { name: 'Serve the local API' }).press('Space')
    url = await connection.getByText(/^http:.*\/v1$/).innerText()
    await app.button('Show token').press('Enter')
    token = await connection.getByText(/^flo-/).innerText()
  })

  await test.step('it counts tokens, and lists what a renewed token has refused', async () => {
    const { choices } = (await (await post()).json()) as {
      choices: [{ message: { tool_calls: [{ id: string }] } }]
    }
    const [{ message }] = choices
    await post(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'Snow' })
    await expect(page.getByRole('region', { name: 'Activity' })).toContainText('2 calls')
    await app.button('Renew token').press('Enter')
    await expect(connection).not.toContainText(token)
    expect((await post()).status).toBe(401)
    await expect(page.getByRole('list', { name: 'Failed requests' })).toContainText('The token is wrong.')
    await app.expectAccessible()
    await page.keyboard.press('Escape')
  })

  await test.step('the session has its transcript and calls, and nothing to type in', async () => {
    await app.row('Weather in Oslo?').click()
    await expect(app.transcript).toContainText('It snows.')
    await expect(app.status.getByRole('table', { name: 'Calls' }).locator('tbody th')).toHaveText(['1', '0'])
    await expect(page.getByRole('region', { name: 'Read-only session' })).toContainText('inferred as auto-')
    await expect(page.locator('textarea')).toHaveCount(0)
    await expect(page.getByRole('button', { name: /Fork|Retry|Edit prompt/ })).toHaveCount(0)
    await app.expectAccessible()
    await app.button('Session actions').click()
    await page.getByRole('menuitem', { name: 'Delete' }).click()
    await expect(app.row('Weather in Oslo?')).toHaveCount(0)
  })
})
