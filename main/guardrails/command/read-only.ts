/** The commands that `auto` runs where there is no sandbox. Each is listed with the only options that it may have. */
import type { Invocation } from './line.ts'
import { isKnown } from './words.ts'

const NO_OPTIONS = /^$/
const GIT_OUTPUT = '--(stat|shortstat|numstat|name-only|name-status|no-color)'

const OPTIONS = new Map<string, RegExp>([
  ['cd', NO_OPTIONS],
  ['pwd', /^-[LP]$/],
  ['ls', /^-[1aAdFhilprRsSt]+$/],
  ['cat', /^-[bns]+$/],
  ['head', /^-[nc]?\d*$/],
  ['tail', /^-[nc]?\+?\d*$/],
  ['wc', /^-[clmw]+$/],
  ['sort', /^-[fhnru]+$/],
  // A recursive search would read secrets that it does not name.
  ['grep', /^-[cEFhHilLnoqsvwx]*([ABCm]\d*)?$/],
  ['find', /^-(i?name|i?path|type|m(ax|in)depth|not|o|a|empty|print|prune)$/],
  ['git status', /^-[sb]+$|^--(short|branch|porcelain)$/],
  ['git diff', new RegExp(`^(${GIT_OUTPUT}|--cached|--staged|-w|-U\\d+)$`)],
  ['git log', new RegExp(`^(${GIT_OUTPUT}|--oneline|--graph|--all|--decorate|-n?\\d*)$`)],
  ['git ls-files', NO_OPTIONS],
])

/** `ownRepository` is false where git might take a folder that the agent wrote for a repository, and obey its config. */
export function isReadOnly({ assignments, words }: Invocation, ownRepository: boolean): boolean {
  const texts = words.map(({ text }) => text)
  const length = texts[0] === 'git' ? 2 : 1
  const options = OPTIONS.get(texts.slice(0, length).join(' '))
  if (!options || assignments.length > 0 || !words.every(isKnown) || (length === 2 && !ownRepository))
    return false
  if (texts[0] === 'cd' && texts.length !== 2) return false
  return texts
    .slice(length)
    .every((text) => !text.startsWith('-') || options.test(text) || (text === '--' && length === 2))
}
