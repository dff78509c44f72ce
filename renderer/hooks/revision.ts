import { create } from 'zustand'

/** Rises whenever hooks, bundles, MCP servers or trust may have changed, so that what shows them asks again. */
export const useExtensionsRevision = create<number>(() => 0)

export function noteExtensionsChanged(): void {
  useExtensionsRevision.setState((revision) => revision + 1, true)
}
