/** One piece of a regex: the start of a group, a quantifier, a class, an escape or a character. */
const PIECE =
  /\((?:\?(?:<?[=!]|<\w+>|[ims-]*:))?|\{\d+,?\d*\}|\[(?:\\.|[^\]\\])*\]|\\(?:k<\w+>|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|\d+|.)|./gs

/**
 * A regex that matches the start of a text if the given one could match the whole of it, in a match that
 * begins in that start. Each piece may meet the end of the text in place of what it asks for.
 */
export function partialRegex(source: string, flags: string): RegExp {
  /** The groups that are open. What is inside a lookbehind or a negative lookahead stays as it is. */
  const open: boolean[] = []
  const loose = source.replace(PIECE, (piece) => {
    const kept = open.includes(true)
    if (piece.startsWith('(')) {
      open.push(/^\(\?(<=|<?!)/.test(piece))
      return open.at(-1) && !kept ? `(?:$|${piece}` : piece
    }
    if (piece === ')') return open.pop() && !open.includes(true) ? '))' : piece
    // Where the known text ends, the whole need not.
    if (kept) return piece === '$' ? '(?!)' : piece
    return /^([|*+?^]|\{.+)$/.test(piece) ? piece : `(?:${piece}|$)`
  })
  return new RegExp(`(?!$)(?:${loose})`, flags)
}
