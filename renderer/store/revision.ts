import { create } from 'zustand'
import { useApp } from './store.ts'

/** Rises when main says that an extension has changed, and when the user returns, perhaps from an editor. */
export const useExtensionsRevision = create<number>(() => 0)

export function noteExtensionsChanged(): void {
  useExtensionsRevision.setState((revision) => revision + 1, true)
}

/** The same, and whenever a session's mark changes, for files that an agent may have written. */
export function useFilesRevision(): string {
  const marks = useApp((app) => app.rows.map(({ mark }) => mark).join())
  return `${useExtensionsRevision()} ${marks}`
}
