import { type KeyboardEvent, useEffect, useRef, useState } from 'react'
import { send } from '../store/bridge.ts'

/** Where the unsent text is kept. */
export interface Draft {
  read(): string
  write(text: string): void
}

interface Walk {
  /** Newest first. */
  prompts: string[]
  /** What the user has made of some of them, by index. */
  edits: ReadonlyMap<number, string>
  index: number
}

export interface History {
  /** The earlier prompt that stands in the box. The draft waits behind it, untouched. */
  recalled: { text: string; position: number; count: number } | null
  edit(text: string): void
  /** Returns to the draft, once the recalled prompt has been sent. */
  sent(): void
  /** Returns whether it took the key. */
  onKey(event: KeyboardEvent<HTMLTextAreaElement>): boolean
}

/** Walks the earlier prompts with Up and Down at the edges of the text. */
export function useHistory(session: string | null, draft: Draft): History {
  const [walk, setWalk] = useState<Walk | null>(null)
  const latest = useRef(walk)
  const text = walk && (walk.edits.get(walk.index) ?? walk.prompts[walk.index] ?? '')

  function move(next: Walk | null): void {
    latest.current = next
    setWalk(next)
  }

  function leave(): void {
    keepEdits(draft, walk)
    move(null)
  }

  useEffect(() => () => keepEdits(draft, latest.current), [draft])

  async function begin(): Promise<void> {
    const before = draft.read()
    const reply = await send({ type: 'search.prompts', session })
    if (!reply.ok || reply.value.length === 0 || latest.current || draft.read() !== before) return
    move({ prompts: reply.value, edits: new Map(), index: 0 })
  }

  function onKey({ key, currentTarget: box }: KeyboardEvent<HTMLTextAreaElement>): boolean {
    const atStart = box.selectionEnd === 0
    const atEnd = box.selectionStart === box.value.length
    if (walk === null) {
      if (key !== 'ArrowUp' || !atStart) return false
      void begin()
    } else if (key === 'ArrowUp' && (atStart || (atEnd && !walk.edits.has(walk.index)))) {
      move({ ...walk, index: Math.min(walk.index + 1, walk.prompts.length - 1) })
    } else if (key === 'ArrowDown' && atEnd && walk.index > 0) move({ ...walk, index: walk.index - 1 })
    else if (key === 'Escape' || (key === 'ArrowDown' && atEnd)) leave()
    else return false
    return true
  }

  return {
    recalled: walk && { text: text ?? '', position: walk.index + 1, count: walk.prompts.length },
    onKey,
    edit(edited) {
      if (walk && draft.read() !== '')
        return move({ ...walk, edits: new Map(walk.edits).set(walk.index, edited) })
      draft.write(edited)
      if (walk) move(null)
    },
    sent() {
      const edits = new Map(walk?.edits)
      if (walk) edits.delete(walk.index)
      keepEdits(draft, walk && { ...walk, edits })
      move(null)
    },
  }
}

/** A recalled prompt that was changed and not sent is typing too, so it joins the draft. */
function keepEdits(draft: Draft, walk: Walk | null): void {
  const typed = [...(walk?.edits.values() ?? [])].filter((text) => text.trim() !== '')
  if (typed.length > 0) draft.write([draft.read(), ...typed].join('\n\n'))
}
