import type { SessionEvent } from './events.ts'

/** What happens to a session without entering its log. `phase-changed` is progress of another sort than the last. */
export type LiveEvent = {
  type: 'progress' | 'phase-changed' | 'jobs-changed' | 'relative-changed' | 'fleet-changed'
}

export type RailEffect = 'nothing' | 'redraw' | 'completed' | 'running' | 'fresh-start'

/** The one rule for what an event means to the rail. Marks are set by it, and rows are only looked at again by it. */
export function railEffect(event: SessionEvent | LiveEvent): RailEffect {
  switch (event.type) {
    case 'streamed':
    case 'progress':
    case 'frame-started':
    case 'engine-ready':
    case 'engine-notice':
    case 'turn-started':
    case 'turn-ended':
    case 'child-usage':
    case 'child-spent':
    case 'context-measured':
    case 'deadline-told':
    case 'files-changed':
    case 'tools-changed':
    case 'memories-chosen':
    case 'note-added':
    case 'note-cancelled':
    case 'recapped':
    case 'hook-acted':
    case 'prompt-steered':
    case 'prompt-delivered':
      return 'nothing'
    case 'task-started':
      return 'running'
    case 'task-ended':
      return event.outcome === 'completed' && event.check?.met !== false && !event.compaction
        ? 'completed'
        : 'redraw'
    case 'fresh-start':
      return 'fresh-start'
    default:
      return 'redraw'
  }
}
