import { fileURLToPath } from 'node:url'
import { expect, test } from '@playwright/test'
import { execa } from 'execa'

const TASK = fileURLToPath(new URL('../support/counted-task.ts', import.meta.url))
/** To the debuggers of the main process and of Chromium. */
const PLAYWRIGHTS_OWN = 2

test('from launch to quit, a task with a local model attempts no connection and sends no datagram', async () => {
  const { stdout } = await execa('unshare', ['--map-root-user', '--net', process.execPath, TASK], {
    timeout: 240_000,
  })
  expect(JSON.parse(stdout)).toEqual({
    file: 'Welcome, Ada\n',
    errors: [],
    task: { connections: PLAYWRIGHTS_OWN, datagrams: 0, unrouted: 0 },
    planted: { connections: PLAYWRIGHTS_OWN + 1, datagrams: 1, unrouted: 0 },
  })
})
