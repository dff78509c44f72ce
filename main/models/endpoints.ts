/** The servers that the user has added, and their keys. A key is in the keychain or in memory, and nowhere else. */
import { resolve } from 'node:path'
import { FlotillaError } from '../../shared/errors.ts'
import { ENDPOINT_PRESETS, type LibraryState, type SavedEndpoint } from '../../shared/library.ts'
import { baseUrl } from '../engine/endpoint/base-url.ts'
import { type Keychain, systemKeychain } from './keychain.ts'
import { LibraryFile } from './library-file.ts'

const MAX_MODELS = 500

export class Endpoints {
  readonly #dataDir: string
  readonly #file: LibraryFile
  readonly #keychain: Keychain
  readonly #keys = new Map<string, string>()

  constructor(dataDir: string, keychain: Keychain = systemKeychain) {
    this.#dataDir = resolve(dataDir)
    this.#file = new LibraryFile(dataDir)
    this.#keychain = keychain
  }

  list(): LibraryState['endpoints'] {
    return this.#file
      .read()
      .endpoints.map((saved) => ({ ...saved, keyLost: saved.key === 'run' && !this.#keys.has(saved.url) }))
  }

  /** The key that was saved for exactly this address. */
  async keyFor(address: string): Promise<string | undefined> {
    const url = baseUrl(address)
    const saved = this.#saved(url)
    if (saved?.key !== 'keychain' || this.#keys.has(url)) return this.#keys.get(url)
    const key = await this.#keychain.get(this.#account(url)).catch(() => {
      throw new FlotillaError(
        'endpoint',
        `The keychain did not give the key for ${url}. Unlock it, or enter the key again under Models, Endpoints.`,
      )
    })
    if (key !== null) this.#keys.set(url, key)
    return key ?? undefined
  }

  /** Asks the server for its models, and saves it only if it answers. Without `key`, a saved one is kept. */
  async save(wanted: { url: string; key?: string }): Promise<SavedEndpoint> {
    const url = baseUrl(wanted.url)
    const key = wanted.key || (await this.keyFor(url)) || process.env.FLOTILLA_API_KEY
    const { listEndpointModels } = await import('../engine/endpoint/models.ts')
    const models = (await listEndpointModels(url, key)).slice(0, MAX_MODELS)
    const before = this.#saved(url)
    const preset = ENDPOINT_PRESETS.find((each) => each.url === url)
    const saved: SavedEndpoint = {
      url,
      name: preset?.name ?? new URL(url).host,
      key: wanted.key ? await this.#keep(url, wanted.key) : (before?.key ?? 'none'),
      models,
    }
    this.#file.edit(({ endpoints }) => {
      const index = endpoints.findIndex((other) => other.url === url)
      endpoints[index < 0 ? endpoints.length : index] = saved
    })
    return saved
  }

  async remove(url: string): Promise<void> {
    const kept = this.#saved(url)?.key ?? 'none'
    // A key that the keychain would not take may have left an older one there.
    if (kept !== 'none')
      await this.#keychain.delete(this.#account(url)).catch(() => {
        if (kept === 'run') return
        throw new FlotillaError(
          'endpoint',
          'The keychain did not let the key be deleted. Unlock it, and try again.',
        )
      })
    this.#keys.delete(url)
    this.#file.edit((records) => {
      records.endpoints = records.endpoints.filter((other) => other.url !== url)
    })
  }

  #keep(url: string, key: string): Promise<SavedEndpoint['key']> {
    this.#keys.set(url, key)
    return this.#keychain.set(this.#account(url), key).then(
      () => 'keychain',
      () => 'run',
    )
  }

  #saved(url: string): SavedEndpoint | undefined {
    return this.#file.read().endpoints.find((saved) => saved.url === url)
  }

  /** Two data folders never share a key, so removing an endpoint in one leaves the other's alone. */
  #account(url: string): string {
    return `${url} (${this.#dataDir})`
  }
}
