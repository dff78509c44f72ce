/** The rows that a rewind and a revert leave in a transcript. */
import type { LoggedEvent } from './events.ts'
import type { TranscriptItem } from './transcript.ts'

type Items = readonly TranscriptItem[]

/** Its key is the `undoId`. `cut` is what left the transcript, which an undo brings back. */
export interface RewindRow {
  kind: 'rewind'
  by: 'revert' | 'rewind'
  paths: string[]
  prompts: number
  cut: Items
}

export function withRewind(
  items: Items,
  event: Extract<LoggedEvent, { type: 'rewound' | 'files-restored' | 'rewind-undone' }>,
): Items {
  const key = event.type === 'rewound' ? event.from : event.undoId
  const own = items.findLastIndex((item) => item.key === key)
  // A client of the local API also goes back to before a reply, which has a row for each of its parts.
  const index =
    own < 0
      ? items.findIndex(
          (item) => item.key === `${key}:thought` || ('messageId' in item && item.messageId === key),
        )
      : own
  const item = items[index]
  switch (event.type) {
    case 'rewound': {
      if (item === undefined) return items
      const [kept, cut] = [items.slice(0, index), items.slice(index)]
      if (event.undoId === undefined) return kept
      const prompts = cut.filter(({ kind }) => kind === 'prompt').length
      return [...kept, { key: event.undoId, kind: 'rewind', by: 'rewind', paths: [], prompts, cut }]
    }
    case 'files-restored': {
      if (event.by === 'undo') return items
      const paths = event.changes.map(({ path }) => path)
      if (item?.kind === 'rewind') return items.with(index, { ...item, paths })
      return [...items, { key, kind: 'rewind', by: event.by, paths, prompts: 0, cut: [] }]
    }
    case 'rewind-undone': {
      if (item?.kind !== 'rewind') return items
      if (item.cut.length === 0) return items.toSpliced(index, 1)
      // Files that were put back since stay so, and so do the rows that undo that.
      const since = items.slice(index + 1).filter(isFilesOnly)
      return [...items.slice(0, index), ...item.cut, ...since]
    }
  }
}

/** Such a row is no part of the conversation. */
export function isFilesOnly(item: TranscriptItem | undefined): boolean {
  return item?.kind === 'rewind' && item.cut.length === 0
}
