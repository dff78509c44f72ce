/** A file, and a prompt with which SmolLM2 1.7B writes it out again. */
const NAMES =
  `apple bread butter cheese milk egg rice bean corn salt pepper sugar honey tea coffee juice water wine
oil flour lemon orange grape peach plum cherry berry melon onion garlic carrot potato tomato cabbage mint fish
beef pork lamb duck cup plate bowl fork spoon knife pan pot lid tray soap towel brush comb mirror lamp clock
chair table desk shelf bed rug door key lock rope nail screw hammer saw drill tape glue paint paper pen ink
book card stamp box bag hat coat shirt sock boot belt glove ball kite drum bell flag map coin ring candle basket`.split(
    /\s+/,
  )

export const FILE = 'stock.txt'

export type Form = 'as read' | 'escaped'

export interface RewriteTask {
  text: string
  /** With the file as a `read` gives it, and as a JSON string, which is how the call spells it. */
  prompts: Record<Form, string>
  /** The lines after the changes. */
  wanted: string[]
}

export function rewriteTask(count: number): RewriteTask {
  const names = NAMES.slice(0, count)
  // A line starts with a digit: a letter would merge with the n of an escaped line end, and derail the model.
  const lines = names.map((name, index) => `${((index * index + 3 * (index >> 2)) % 9) + 1} ${name}`)
  const changed = [0.2, 0.5, 0.8].map((place) => Math.floor(count * place))
  const wanted = lines.map((line, index) => (changed.includes(index) ? `0 ${names[index]}` : line))
  const text = `${lines.join('\n')}\n`
  const changes = changed.map((index) => `"${lines[index]}" to "${wanted[index]}"`).join(', ')
  const prompt = (shown: string): string =>
    `This is ${FILE}:\n\n${shown}\nCall write with path ${FILE} and the whole file as content, all ${count} lines. Change ${changes}. Keep every other line as it is.`
  return { text, prompts: { 'as read': prompt(text), escaped: prompt(`${JSON.stringify(text)}\n`) }, wanted }
}
