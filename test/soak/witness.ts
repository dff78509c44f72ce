import type { Message } from '../../shared/messages.ts'
import type { Push } from '../../shared/pushes.ts'
import type { Mark, SessionRow } from '../../shared/rail.ts'

/** What the app has told the window or the model. It is kept outside the app, and all of it must outlast a kill. */
export class Witness {
  /** The text of each accepted prompt, and the names of its images. */
  readonly prompts = new Map<string, string[]>()
  /** The names of the images that a composer took. */
  readonly images = new Set<string>()
  /** The asks whose answers were accepted. */
  readonly answers = new Set<string>()
  /** The finished messages that the window was sent, by id. */
  readonly shown = new Map<string, Message>()
  /** The replies that came back to the endpoint as history, each with the result of its call. */
  readonly replies = new Map<string, string | undefined>()
  /** The marks that nothing the user does can clear, by session. */
  readonly marks = new Map<string, Mark>()
  #lastTag = 0

  /** A word that no other prompt, image or call has. Later ones have higher numbers. */
  tag(): string {
    return `t${++this.#lastTag}`
  }

  hear(push: Push, keeps: (row: SessionRow) => boolean): void {
    if (push.type === 'event' && push.event.type === 'message')
      this.shown.set(push.event.message.id, push.event.message)
    const rows = push.type === 'row' ? [push.row] : push.type === 'app' ? (push.state.rows ?? []) : []
    for (const row of rows) if (keeps(row) && !this.marks.has(row.id)) this.marks.set(row.id, row.mark)
  }
}

/** The tag that a prompt or a reply begins with. */
export const tagOf = (text: string): string => /^t\d+/.exec(text)?.[0] ?? ''
