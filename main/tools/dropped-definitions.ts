/** A small model that mends one function often writes only that one, over the whole file. */
import { FlotillaError } from '../../shared/errors.ts'
import { plainLineEnds } from '../workspace/line-ends.ts'

const DEFINITION = /^(?:(?:export|pub|async|default) )*(?:def|function|class|fn|func) (\w+)/gm
const MAX_SHOWN_CHARS = 1200

/** For each session, the texts that it has been warned about. */
const warned = new WeakMap<object, Set<string>>()

const namesIn = (text: string): string[] => [...text.matchAll(DEFINITION)].flatMap(([, name]) => name ?? [])

/** Throws, once for each text of a file, if the new content defines less than it does. */
export function checkNothingDropped(session: object, name: string, text: string, content: string): void {
  const [before, after] = [namesIn(text), namesIn(content)]
  const dropped = before.filter((each) => !after.includes(each))
  const texts = warned.get(session) ?? new Set()
  if (after.length >= before.length || dropped.length === 0 || texts.has(text)) return
  warned.set(session, texts.add(text))
  const shown =
    text.length <= MAX_SHOWN_CHARS ? ` It holds:\n\`\`\`\n${plainLineEnds(text).trimEnd()}\n\`\`\`` : ''
  throw new FlotillaError(
    'input',
    `Nothing was written, because the content leaves out ${dropped.join(', ')}. write replaces all of ${name}.${shown}`,
  )
}
