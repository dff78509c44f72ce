/** The quick box has a draft of its own, so that it never touches the one on the new-session screen. */
import { create } from 'zustand'
import type { Draft } from '../composer/use-history.ts'

const KEY = 'quick-draft'

/** `kept` is false while the text is more than the storage takes. */
export const useQuickDraft = create<{ text: string; kept: boolean }>(() => ({
  text: localStorage.getItem(KEY) ?? '',
  kept: true,
}))

export const quickDraft: Draft = {
  read: () => useQuickDraft.getState().text,
  write: (text) => useQuickDraft.setState({ text, kept: store(text) }),
}

function store(text: string): boolean {
  try {
    localStorage.setItem(KEY, text)
    return true
  } catch {
    return false
  }
}
