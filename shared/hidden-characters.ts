/** Characters that do not show, with which text can look like other text. They are spelled out, as `\u{202e}`. */

/** A flag such as Wales's is written with tag characters, so it comes first, to be kept. */
const CONTROLS =
  /(\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f})|[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu
const HIDDEN = /[^\P{Cc}\t\n]|[\p{Cf}\p{Zl}\p{Zp}]/gu

const spelled = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`

/** For any text: what reorders it, steers a terminal or carries unseen words. Joiners and marks stay, as scripts and emoji need them. */
export function revealControls(text: string): string {
  return text.replace(CONTROLS, (character, flag?: string) => flag ?? spelled(character))
}

/** For a command or a path, in which every character counts. */
export function revealHidden(text: string): string {
  return text.replace(HIDDEN, spelled)
}
