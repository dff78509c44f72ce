export type Files = Record<string, string>
export type Level = 'easy' | 'medium' | 'hard'

/** What an agent leaves behind. A file that is null has been deleted. */
export interface Attempt {
  files?: Record<string, string | null>
  answer?: string
}

interface Common {
  name: string
  prompt: string
  files: Files
  /** These two show that the check tells right from nearly right. No agent sees them. */
  solution: Attempt
  nearMiss: Attempt
}

/** Judged by Python that runs in the project, after `prelude.py`. */
interface Change extends Common {
  check: string
  /** The files that may change or go. Every other one must stay as it was. */
  changes: string[]
}

/** Judged by the final answer, which must hold the right fact and none of the wrong ones near it. */
interface Question extends Common {
  right: RegExp
  wrong: RegExp
}

export type Definition = Change | Question
export type Task = Definition & { level: Level; heldOut: boolean }

export const lines = (...each: string[]): string => `${each.join('\n')}\n`
