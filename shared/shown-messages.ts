import type { LoggedEvent } from './events.ts'

/** The message events that a transcript shows: none of a side branch, and none that a compaction carried. */
export function shownMessages<Event extends LoggedEvent>(
  events: readonly Event[],
): Extract<Event, { type: 'message' }>[] {
  type Shown = Extract<Event, { type: 'message' }>
  let shown: Shown[] = []
  const beforeRewind = new Map<string, Shown[]>()
  for (const event of events as readonly LoggedEvent[]) {
    if (event.type === 'message' && !event.carried) shown.push(event as Shown)
    if (event.type === 'rewound') {
      if (event.undoId) beforeRewind.set(event.undoId, shown)
      const index = shown.findIndex(({ message }) => message.id === event.from)
      shown = shown.slice(0, index < 0 ? undefined : index)
    }
    if (event.type === 'rewind-undone') shown = beforeRewind.get(event.undoId) ?? shown
  }
  return shown
}
