import type { SessionRow } from '../../shared/rail.ts'
import type { Mode } from '../../shared/settings.ts'
import type { Step } from './model.ts'

/** One line of work. It has one session at a time, and starts another once that has had its prompts. */
export interface Role {
  name: string
  mode: Mode
  /** A prompt takes these in some order. With none, the session is a chat with the local model. */
  steps: Step[][] | null
  prompts: number
  /** The longest that the user takes between two prompts. */
  pauseMs: number
  /** The window looks at it from time to time. The others are never shown. */
  watched?: true
  drops?: true
}

export const ROLES: Role[] = [
  {
    name: 'writer',
    mode: 'unrestricted',
    steps: [
      ['read', 'write'],
      ['peek', 'edit', 'edit'],
    ],
    prompts: 4,
    pauseMs: 200,
  },
  { name: 'sandboxed', mode: 'auto', steps: [['run'], ['job'], ['delegate']], prompts: 6, pauseMs: 600 },
  { name: 'errand', mode: 'unrestricted', steps: [['run'], ['daemon'], []], prompts: 1, pauseMs: 900 },
  { name: 'asker', mode: 'ask', steps: [['run'], ['question']], prompts: 6, pauseMs: 600, watched: true },
  { name: 'dropper', mode: 'auto', steps: [[]], prompts: 4, pauseMs: 3_000, drops: true },
  { name: 'chat', mode: 'auto', steps: null, prompts: 4, pauseMs: 600, watched: true },
  { name: 'hidden', mode: 'auto', steps: null, prompts: 4, pauseMs: 600 },
]

/** A session is titled by its first prompt, which names the role. A child has none. */
export function roleOf({ title }: Pick<SessionRow, 'title'>): Role | undefined {
  return ROLES.find(({ name }) => title.includes(` ${name}:`))
}

/** A look clears any mark, and a second prompt a diamond. */
export function keepsMark(row: SessionRow): boolean {
  const role = roleOf(row)
  const once = row.parent !== null || role?.prompts === 1
  return !role?.watched && (row.mark === 'failed' || (row.mark === 'unseen' && once))
}
