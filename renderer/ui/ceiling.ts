/** A field that takes a number of tokens, or none. */

export const CEILING_RULE = 'must be a number of tokens, such as 200k or 1.5m, or empty for none'

export function isNone(text: string): boolean {
  return /^(none|off)?$/i.test(text.trim())
}
