import { type ReactNode, useEffect, useState } from 'react'
import { useStore } from '../store/store.ts'
import { newsOf } from './news.ts'

/** Tells a screen reader that the open session's task has ended, or that another session has earned a mark. */
export function Announcer(): ReactNode {
  const [said, setSaid] = useState({ count: 0, text: '' })
  useEffect(
    () =>
      useStore.subscribe(({ app, open }, before) => {
        if (!app || !before.app || app.rows === before.app.rows) return
        const text = newsOf(before.app.rows, app.rows, open)
        if (text) setSaid(({ count }) => ({ count: count + 1, text }))
      }),
    [],
  )
  return (
    <div className="spoken announcer" aria-live="polite">
      {/* A new element each time, so that the same words are read again. */}
      <p key={said.count}>{said.text}</p>
    </div>
  )
}
