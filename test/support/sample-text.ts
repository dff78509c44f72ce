/** Text that looks like a coding agent's, the same for the same seed, and that never repeats itself. */

const WORDS =
  `the function returns value when request parser cache before after each test fails because module
reads config timeout retry handler should error column index query render window order invoice customer total
schema field branch commit buffer stream token limit queue worker thread memory path folder update delete`.split(
    /\s+/,
  )

export class SampleText {
  #state: number

  constructor(seed: number) {
    this.#state = Math.imul(seed + 1, 2654435761) >>> 0
  }

  /** A whole number from 0 to below `bound`. */
  below(bound: number): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0
    return Math.floor((this.#state / 2 ** 32) * bound)
  }

  words(count: number, between = ' '): string {
    return this.#times(count, () => WORDS[this.below(WORDS.length)] ?? '').join(between)
  }

  code(lines: number): string {
    const line = (): string =>
      `export const ${this.words(2, '_')} = await ${this.words(1)}("${this.words(2)}", ${this.below(999)})`
    return this.#times(lines, line).join('\n')
  }

  list(items: number): string {
    return this.#times(items, () => `- **${this.words(1)}**: ${this.words(9)}`).join('\n')
  }

  /** About 1 KB: a heading, a paragraph, a list, and code or a table. */
  section(): string {
    const rows = this.#times(4, () => `| ${this.words(2)} | ${this.below(999)} |`)
    return [
      `## ${this.words(3)}`,
      `${this.words(25)} \`${this.words(2, '_')}\` ${this.words(20)}.`,
      this.list(3),
      this.below(3) > 0
        ? `\`\`\`ts\n${this.code(6)}\n\`\`\``
        : ['| name | count |', '| - | - |', ...rows].join('\n'),
    ].join('\n\n')
  }

  markdown(chars: number): string {
    let text = ''
    while (text.length < chars) text += `${this.section()}\n\n`
    return text
  }

  #times(count: number, make: () => string): string[] {
    return Array.from({ length: count }, make)
  }
}
