import { FlotillaError } from '../../shared/errors.ts'
import type { AssistantMessage, ToolResult } from '../../shared/messages.ts'
import type { Cut } from './hooks.ts'
import { CUT_OFF_NOTE, cutNote, EMPTY_REPLY_NOTE, OVERTHOUGHT_NOTE, REPEATED_TEXT_NOTE } from './notes.ts'
import { TaskStop } from './stop.ts'
import type { Finish } from './turn.ts'

/** The first broken call, and two more in a row. */
const MAX_BROKEN_TURNS = 3

/** Gives a reply that is neither an answer nor a working call its second chance, and no more. */
export class ReplyGuard {
  #brokenTurns = 0
  #empty = false
  #repeated = false

  /** A reply can be empty because its thought took too long, so the retry does without. */
  get mayThink(): boolean {
    return !this.#empty && !this.#repeated
  }

  /** Returns the note that the model needs before it goes on, if any. Throws when it has had its chance. */
  review(reply: AssistantMessage, finish: Finish, results: ToolResult[], cutBy?: Cut): string | null {
    const repeated = finish === 'repeated' || cutBy !== undefined
    const empty = !repeated && results.length === 0 && (reply.text.trim() === '' || finish === 'overthought')
    if (cutBy && this.#repeated)
      throw new TaskStop(
        'hook',
        `Stopped by the hook "${cutBy.hook}", which cut the retry too: ${cutBy.reason}`,
        cutBy.hook,
      )
    if (repeated && this.#repeated) throw new TaskStop('loop', 'The model kept repeating the same text.')
    if (empty && this.#empty)
      throw new FlotillaError('answer', 'The model gave an empty answer twice in a row.')
    // An empty reply and a repeating one must not take turns for ever.
    const sound = !repeated && !empty
    this.#repeated = !sound && (repeated || this.#repeated)
    this.#empty = !sound && (empty || this.#empty)
    if (repeated) return cutBy ? cutNote(cutBy.reason) : REPEATED_TEXT_NOTE
    if (empty) return finish === 'overthought' ? OVERTHOUGHT_NOTE : EMPTY_REPLY_NOTE
    const broken = results.length > 0 && results.every(({ status }) => status === 'invalid')
    this.#brokenTurns = broken ? this.#brokenTurns + 1 : 0
    if (results.length === 0) return finish === 'length' ? CUT_OFF_NOTE : null
    if (this.#brokenTurns < MAX_BROKEN_TURNS) return null
    const cause = results.at(-1)?.text.split('\n', 1)[0]
    throw new FlotillaError(
      'answer',
      `The model wrote a broken tool call ${MAX_BROKEN_TURNS} times in a row. The last: ${cause}`,
    )
  }
}
