import type { Message } from '../../../../shared/messages.ts'

/** How much of the reply's end must stand in a source for what follows it there to be worth trying. Longest first. */
const MATCH_CHARS = [96, 48, 24, 12]

/** The texts that a reply may copy from: the conversation as a call's argument would spell it, and as it is. */
export function sourcesOf(messages: Message[], ...spellings: ((text: string) => string)[]): string[] {
  const texts = messages.flatMap((message) =>
    message.role === 'assistant'
      ? message.calls.flatMap((call) => Object.values(call.arguments))
      : message.text,
  )
  const whole = texts.filter((text) => typeof text === 'string').join('\n')
  return [...new Set([...spellings.map((spell) => spell(whole)), whole])]
}

/** What followed the end of `reply` the last time that it stood in a source, or earlier in the reply. */
export function lookUp(reply: string, sources: string[], maxChars: number): string {
  for (const length of MATCH_CHARS.filter((chars) => chars <= reply.length)) {
    const end = reply.slice(-length)
    for (const source of [...sources, reply]) {
      // A match at a source's very end has nothing after it.
      const at = source.length > length ? source.lastIndexOf(end, source.length - length - 1) : -1
      if (at >= 0) return source.slice(at + length, at + length + maxChars)
    }
  }
  return ''
}
