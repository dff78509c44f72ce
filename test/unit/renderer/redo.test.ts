import { afterEach, expect, test, vi } from 'vitest'
import type { SessionView } from '../../../renderer/store/pushes.ts'
import type { Command } from '../../../shared/commands.ts'
import type { SessionRow } from '../../../shared/rail.ts'
import type { TranscriptItem } from '../../../shared/transcript.ts'

const REWIND: TranscriptItem = { key: 'u', kind: 'rewind', by: 'revert', paths: ['a'], prompts: 0, cut: [] }
const FRESH: TranscriptItem = { key: 'f', kind: 'fresh-start', at: 0 }

afterEach(() => void vi.unstubAllGlobals())

/** Runs `/redo` in a window that has none of these pages yet, while it fetches one. Null is a page that fails. */
async function redoOver(pages: (TranscriptItem[] | null)[]): Promise<string> {
  vi.stubGlobal('localStorage', { getItem: () => null })
  async function send(command: Command): Promise<unknown> {
    if (command.type !== 'session.earlier') return { ok: false, error: { message: JSON.stringify(command) } }
    const items = pages[command.end - 1]
    if (!items) return { ok: false, error: { message: 'Unreadable.' } }
    return { ok: true, value: { items, earlier: command.end - 1 || null } }
  }
  vi.stubGlobal('window', { flotilla: { send } })
  const { useStore } = await import('../../../renderer/store/store.ts')
  const { loadEarlier } = await import('../../../renderer/store/earlier.ts')
  const { reviewCommands } = await import('../../../renderer/review/review-commands.ts')
  const view: Partial<SessionView> = { id: 'a', items: [], earlier: pages.length }
  useStore.setState({ view: view as SessionView, toast: null })
  const redo = reviewCommands({ id: 'a' } as SessionRow).find(({ slash, when }) => slash === 'redo' && when)
  void loadEarlier()
  redo?.run()
  return vi.waitUntil(() => useStore.getState().toast, { interval: 1 })
}

test('/redo finds a rewind in pages that are not loaded, and says when there is none', async () => {
  expect(await redoOver([null, [FRESH, REWIND], [], []])).toContain('"target":{"kind":"undo","undoId":"u"}')
  expect(await redoOver([[REWIND], [FRESH], []])).toBe('This conversation has no rewind or revert to undo.')
  expect(await redoOver([[REWIND], null, []])).toBe('Unreadable.')
})
