/** The system's store of secrets. Each call rejects where there is none, or it is locked. */
export interface Keychain {
  get(account: string): Promise<string | null>
  set(account: string, secret: string): Promise<void>
  delete(account: string): Promise<void>
}

async function entry(account: string) {
  const { AsyncEntry } = await import('@napi-rs/keyring')
  // The library would otherwise fall back to the kernel's keyring, which a restart empties.
  return new AsyncEntry('Flotilla', account, { linux: { store: 'secret-service' } })
}

export const systemKeychain: Keychain = {
  get: async (account) => (await entry(account)).getPassword(),
  set: async (account, secret) => (await entry(account)).setPassword(secret),
  delete: async (account) => void (await (await entry(account)).deleteCredential()),
}
