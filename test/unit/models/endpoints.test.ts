import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { Endpoints } from '../../../main/models/endpoints.ts'
import type { Keychain } from '../../../main/models/keychain.ts'
import { serveOnLoopback } from '../../support/loopback.ts'
import { shelf } from './shelf.ts'

const KEY = 'sk-made-up'
const refuse = () => Promise.reject(new Error('There is none.'))
const NO_KEYCHAIN: Keychain = { get: refuse, set: refuse, delete: refuse }

async function setUp() {
  const { dataDir } = shelf()
  vi.stubEnv('FLOTILLA_API_KEY', '')
  const server = await serveOnLoopback(({ headers }, response) =>
    response
      .writeHead(headers.authorization === `Bearer ${KEY}` ? 200 : 401, {
        'content-type': 'application/json',
      })
      .end(JSON.stringify({ data: [{ id: 'gull' }] })),
  )
  onTestFinished(server.stop)
  const secrets = new Map<string, string>()
  const keychain: Keychain = {
    get: async (account) => secrets.get(account) ?? null,
    set: async (account, secret) => void secrets.set(account, secret),
    delete: async (account) => void secrets.delete(account),
  }
  const stored = () => readFileSync(join(dataDir, 'library.json'), 'utf8')
  return { dataDir, url: `${server.url}/v1`, secrets, keychain, stored }
}

it('keeps a key in the keychain, for its own address alone, until the endpoint is removed', async () => {
  const { dataDir, url, secrets, keychain, stored } = await setUp()
  const endpoints = new Endpoints(dataDir, keychain)
  await expect(endpoints.save({ url, key: 'wrong' })).rejects.toThrow('refused the key')
  expect([endpoints.list(), secrets.size]).toEqual([[], 0])
  await endpoints.save({ url: `${url}/`, key: KEY })
  const restarted = new Endpoints(dataDir, keychain)
  expect(await restarted.save({ url })).toMatchObject({ url, key: 'keychain', models: ['gull'] })
  expect(await restarted.keyFor(`${url}/other`)).toBeUndefined()
  expect(stored()).not.toContain(KEY)
  await expect(new Endpoints(dataDir, NO_KEYCHAIN).keyFor(url)).rejects.toThrow('Unlock it')
  await restarted.remove(url)
  expect([restarted.list(), secrets.size]).toEqual([[], 0])
})

it('with no keychain keeps a key for this run only, and then takes FLOTILLA_API_KEY', async () => {
  const { dataDir, url, stored } = await setUp()
  const endpoints = new Endpoints(dataDir, NO_KEYCHAIN)
  await endpoints.save({ url, key: KEY })
  expect([endpoints.list(), await endpoints.keyFor(url)]).toMatchObject([
    [{ key: 'run', keyLost: false }],
    KEY,
  ])
  const restarted = new Endpoints(dataDir, NO_KEYCHAIN)
  expect(restarted.list()).toMatchObject([{ keyLost: true }])
  await expect(restarted.save({ url })).rejects.toThrow('needs a key')
  vi.stubEnv('FLOTILLA_API_KEY', KEY)
  await restarted.save({ url })
  expect(stored()).not.toContain(KEY)
})

it('deletes the older key too, when the keychain would not take a newer one', async () => {
  const { dataDir, url, secrets, keychain } = await setUp()
  await new Endpoints(dataDir, keychain).save({ url, key: KEY })
  const locked = new Endpoints(dataDir, NO_KEYCHAIN)
  await locked.save({ url, key: KEY })
  await new Endpoints(dataDir, keychain).remove(url)
  expect(secrets.size).toBe(0)
  await locked.save({ url, key: KEY })
  await locked.remove(url)
  expect(locked.list()).toEqual([])
})
