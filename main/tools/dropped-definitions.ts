/** A small model that mends one function often writes only that one, over the whole file. */
import { FlotillaError } from '../../shared/errors.ts'

const DEFINITION = /^(?:(?:export|pub|async|default) )*(?:def|function|class|fn|func) (\w+)/gm

const namesIn = (text: string): string[] => [...text.matchAll(DEFINITION)].flatMap(([, name]) => name ?? [])

/** Throws if the new content defines less than the file does. A rename passes. */
export function checkNothingDropped(name: string, text: string, content: string): void {
  const [before, after] = [namesIn(text), namesIn(content)]
  const dropped = before.filter((each) => !after.includes(each))
  if (after.length >= before.length || dropped.length === 0) return
  throw new FlotillaError(
    'input',
    `Nothing was written, because write replaces all of ${name} and the content leaves out ${dropped.join(', ')}. Use edit to change or remove one part.`,
  )
}
