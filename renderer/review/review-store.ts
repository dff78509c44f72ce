/** What the window has open of a review. */
import { create } from 'zustand'
import type { UndoTarget } from '../../shared/review.ts'

const SPLIT_KEY = 'side-by-side'

interface ReviewState {
  /** The file whose diff is wanted. */
  path: string | null
  /** Whether a diff is shown, and so the inspector covers the transcript. */
  wide: boolean
  split: boolean
  /** The comment that is being written. */
  editing: string | null
  /** What the `undo` dialog asks about. */
  undoing: { session: string; target: UndoTarget } | null
}

export const useReview = create<ReviewState>(() => ({
  path: null,
  wide: false,
  split: localStorage.getItem(SPLIT_KEY) === 'on',
  editing: null,
  undoing: null,
}))

export function showFile(path: string | null): void {
  useReview.setState({ path, editing: null })
}

export function setSplit(split: boolean): void {
  useReview.setState({ split })
  localStorage.setItem(SPLIT_KEY, split ? 'on' : 'off')
}
