import type { Progress } from '../../shared/events.ts'
import { IMAGE_STEPS, whichImage } from '../../shared/vision.ts'
import { counted, formatNumber } from '../../shared/wording.ts'
import { dotted, formatSpeed, percent, plural } from '../ui/format.ts'

export interface ProgressText {
  /** Changes only with the phase, so a screen reader can announce it. */
  label: string
  detail: string | null
  fraction: number | null
}

export function describeProgress(progress: Progress | null): ProgressText {
  const bare = (label: string): ProgressText => ({ label, detail: null, fraction: null })
  switch (progress?.phase) {
    case undefined:
    case 'tool':
      return bare('Working')
    case 'waiting':
      return bare('Waiting for a slot')
    case 'memory':
      return { label: 'Waiting for memory', detail: 'Other tasks are using it', fraction: null }
    case 'battery':
      return bare('Paused on battery')
    case 'queued':
      return bare('Waiting for another child to finish')
    case 'spend':
      return {
        label: 'Waiting for room under the ceiling',
        detail: 'Other calls have reserved it',
        fraction: null,
      }
    case 'worktree':
      return bare('Making the worktree')
    case 'set-up':
      return bare('Running the set-up command')
    case 'image':
      return { label: IMAGE_STEPS[progress.step], detail: whichImage(progress), fraction: progress.fraction }
    case 'mcp':
      return bare('Starting MCP servers')
    case 'compacting':
      return bare('Compacting the conversation')
    case 'check':
      return bare('Running the check')
    case 'children':
      return bare(`Waiting for ${counted(progress.count, 'child', 'children')}`)
    case 'loading': {
      const { fraction } = progress
      return {
        label: 'Loading the model',
        detail: fraction === null ? null : `${percent(fraction)}%`,
        fraction,
      }
    }
    case 'reading': {
      const { done, total } = progress
      const label = 'Reading the prompt'
      if (done === null || !total) return bare(label)
      return { label, detail: `${formatNumber(done)} of ${plural(total, 'token')}`, fraction: done / total }
    }
    case 'generating': {
      const { tool, tokens, tokensPerSecond } = progress
      return {
        label: tool ? `Writing a call to ${tool}` : 'Generating',
        detail: dotted(
          tokens > 0 && plural(tokens, 'token'),
          tokensPerSecond !== null && formatSpeed(tokensPerSecond),
        ),
        fraction: null,
      }
    }
  }
}
