/** Characters that do not show, with which text can look like other text. They are spelled out, as `\u{202e}`. */

/** A flag such as Wales's is written with tag characters, so it comes first, to be kept. */
const CONTROLS =
  /(\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f})|[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu
/** The scripts in which a joiner between two letters is part of the spelling. */
const JOINING = ['Arab', 'Deva', 'Beng', 'Guru', 'Gujr', 'Orya', 'Taml', 'Telu', 'Knda', 'Mlym', 'Sinh']
  .map((script) => `\\p{sc=${script}}`)
  .join('')
const IN_WORD = `(?<=[${JOINING}])[\\u200c\\u200d](?=[${JOINING}])`
const IN_EMOJI = /(?<=\p{ExtPict}(?:\ufe0f|\p{EMod})?)\u200d(?=\p{ExtPict})/u.source
const HIDDEN = new RegExp(`[^\\P{Cc}\\t\\n]|(?!${IN_WORD}|${IN_EMOJI})[\\p{Cf}\\p{Zl}\\p{Zp}]`, 'gu')

const DIRECTIONS = /[\u202a-\u202c\u2066-\u2069]/g
const OVERRIDE = /[\u202d\u202e]/
const RIGHT_TO_LEFT = /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}]/u

const spelled = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`

/** For any text: what reorders it, steers a terminal or carries unseen words. Joiners and marks stay, as scripts and emoji need them. */
export function revealControls(text: string): string {
  return text.replace(CONTROLS, (character, flag?: string) => flag ?? spelled(character))
}

/**
 * For prose. Right-to-left writing uses embeddings and isolates honestly, so there they are left out, which
 * reorders nothing, and not spelled out. `context` is the whole of which `text` is a part.
 */
export function withoutDirections(text: string, context = text): string {
  const plain = text.replace(DIRECTIONS, '')
  return plain !== text && RIGHT_TO_LEFT.test(context) && !OVERRIDE.test(context) ? plain : text
}

/** For a command or a path, in which every character counts. Only a joiner inside a word or an emoji stays. */
export function revealHidden(text: string): string {
  return text.replace(HIDDEN, spelled)
}
