import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { scriptedServer } from '../support/mcp.ts'
import { alive } from '../support/processes.ts'
import { call } from '../support/scripted-endpoint.ts'

test('a pasted server shows its tools and their cost, asks before a call, and is mended and removed in Settings', async ({
  launch,
  endpoint,
}) => {
  const mirror = (id: number) => call('mcp-call', { tool: 'mirror', arguments: { id } })
  const model = endpoint.script('Mirror it', mirror(1), { text: 'Mirrored.' }, mirror(2), {
    text: 'It is off.',
  })
  const app = await launch({ config: { titles: false } })
  const server = scriptedServer(app.folders.root, 41)
  const file = join(app.folders.dataDir, 'mcp.json')
  writeFileSync(file, '// My own words\r\n{}')
  const dialog = app.page.getByRole('dialog', { name: 'Settings' })
  const list = dialog.getByRole('list', { name: 'MCP servers' })

  await test.step('a paste is checked, saved and started', async () => {
    await app.menu('settings')
    await dialog.getByRole('tab', { name: 'MCP servers' }).click()
    await app.button('Add server').press('Enter')
    const field = dialog.getByLabel('New server')
    await field.fill('"a": {\n"command": "x"\n"args": []}')
    await field.press('Control+Enter')
    await expect(dialog.getByRole('alert')).toContainText('Line 3 needs a comma')
    const broken = { command: 'sh', args: ['-c', 'echo No database at $0 >&2; exit 2', 'db.sqlite'] }
    await field.fill(JSON.stringify({ mcpServers: { things: server.entry, broken } }))
    await field.press('Control+Enter')
    await expect(list).toContainText('exit code 2')
    await expect(dialog.getByLabel('Standard error of broken')).toContainText('No database at db.sqlite')
    await dialog.getByRole('button', { name: /Running · 41 tools/ }).click()
    await expect(dialog.getByRole('list', { name: 'Tools of things' })).toContainText('mirror')
    await app.expectAccessible()
    await app.button('Remove broken').click()
    await expect(list).not.toContainText('broken')
    await app.page.keyboard.press('Escape')
  })

  await test.step('a call asks, and a tool can be turned off for the session', async () => {
    await app.startSession('Mirror it')
    await expect(app.ask('Approval').getByLabel('Arguments')).toContainText('"id": 1')
    await app.button('Allow').click()
    await expect(app.transcript).toContainText('Mirrored.')
    const tools = app.page.getByRole('region', { name: 'Tools' })
    await expect(tools).toContainText(/MCP: 41 tools in ~\d{3} tokens, by name/)
    await tools.getByRole('button', { name: /Tools/ }).click()
    await tools.getByRole('switch', { name: 'mirror' }).click()
    await expect(tools.getByRole('switch', { name: 'mirror' })).not.toBeChecked()
    await app.send('Again')
    await expect(app.transcript).toContainText('It is off.')
    expect(model.lastHeard()).toContain('turned off')
  })

  await test.step('it is renamed, restarted and turned off, and the file keeps its comment', async () => {
    await app.menu('settings')
    await app.button('Edit things').click()
    const field = dialog.getByLabel('Entry of things')
    await field.fill((await field.inputValue()).replace('"things"', '"stuff"'))
    await app.button('Save').click()
    await expect.poll(server.pids).toHaveLength(2)
    await app.button('Restart stuff').click()
    await expect.poll(server.pids).toHaveLength(3)
    await dialog.getByRole('switch', { name: 'Use stuff' }).click()
    await expect.poll(() => alive(server.pids())).toEqual([])
    expect(readFileSync(file, 'utf8')).toMatch(/^\/\/ My own words\r\n.*"disabled": true/s)
  })
})
