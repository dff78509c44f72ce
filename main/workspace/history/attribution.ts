import { posix } from 'node:path'

/** A command that runs while its folder is watched. */
export interface Suspect {
  session: string
  command: string
  /** A job runs while the user works, and so does nothing that a crash has left open. */
  background: boolean
}

/**
 * Who changed a path, out of the commands that ran meanwhile. One that names the file goes before the
 * rest, and one in the foreground before a job. With none, it was the user.
 */
export function attribute<Each extends Suspect>(
  path: string,
  suspects: readonly Each[],
): { authors: Each[]; sure: boolean; named: boolean } {
  const name = new RegExp(`(?<![\\w.-])${RegExp.escape(posix.basename(path))}(?![\\w.-])`)
  const naming = suspects.filter(({ command }) => name.test(command))
  const likely = naming.length > 0 ? naming : suspects
  const foreground = likely.filter(({ background }) => !background)
  const chosen = foreground.length > 0 ? foreground : likely
  // A session's latest command speaks for it.
  const authors = [...new Map(chosen.map((suspect) => [suspect.session, suspect])).values()]
  return {
    authors,
    sure: authors.length === 1 && naming.length + foreground.length > 0,
    named: naming.length > 0,
  }
}
