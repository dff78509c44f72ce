/** Markdown that loads and runs nothing in whatever program shows it, and hides no address behind other words. */
import { revealControls, withoutDirections } from '../../shared/hidden-characters.ts'

const OPENS_FENCE = /^([ \t]*)(`{3,}(?![^`]*`)|~{3,})[ \t]*([\w+#-]*)/
const CODE_SPAN = /(?<![`\\])`([^`]+)`(?!`)/g
/** The start of a tag, of a link's or image's address, or of a definition that either could refer to. */
const LIVE = /<(?=[a-z/!?])|\](?=[(:])./gi

/**
 * Readers differ on where code ends, so this relies on none of them: a block of code is written out again at the
 * margin, where all agree, and outside one nothing that `LIVE` finds is left, even between backticks.
 */
export function inertMarkdown(markdown: string): string {
  const lines = markdown.split(/\r\n?|\n/)
  const parts: string[] = []
  for (let at = 0; at < lines.length; at++) {
    const prose = revealControls(withoutDirections(lines[at] ?? ''))
    const [, indent = '', fence, language = ''] = OPENS_FENCE.exec(prose) ?? []
    if (fence === undefined) {
      parts.push(inertLine(prose))
      continue
    }
    const closes = new RegExp(`^[ \\t]{0,${indent.length + 3}}${fence[0]}{${fence.length},}[ \\t]*$`)
    const start = at + 1
    do at++
    while (at < lines.length && !closes.test(lines[at] ?? ''))
    const code = lines
      .slice(start, at)
      .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line))
    parts.push(fenced(revealControls(code.join('\n')), language))
  }
  return parts.join('\n')
}

export function fenced(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`
}

function inertLine(line: string): string {
  // Without its later backticks, a line that starts with three would open a block.
  return (line.trimStart().startsWith('```') ? [line] : line.split(CODE_SPAN))
    .map((part, index) => {
      if (index % 2 === 0) return part.replace(LIVE, (live) => (live === '<' ? '&lt;' : `]\\${live[1]}`))
      if (part.search(LIVE) === -1) return `\`${part}\``
      // Between backticks an escape would show.
      return `<code>${part.replace(/[<&[\]\\*_~|:@]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</code>`
    })
    .join('')
}
