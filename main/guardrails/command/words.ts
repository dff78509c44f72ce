/** The words of a command as its program would get them, as far as that can be told without running anything. */
import { homedir } from 'node:os'
import type { Node } from 'web-tree-sitter'

/** Stands for text that is only known when the command runs. No command can hold this character. */
export const HOLE = '\0'

export interface Word {
  /** With quotes and escapes taken out. */
  text: string
  /** The text with the values that the line itself gives its variables. */
  guess: string
  /** Set when the shell would match it against file names. */
  glob: string | null
  /** An unquoted hole can become any number of words. */
  splits: boolean
}

export type Variables = ReadonlyMap<string, string>

const MAX_BRACE_WORDS = 64
const SPLITTING_HOLE = '\u0001'
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\', "'": "'", '"': '"' }

export function plainWord(text: string): Word {
  return { text, guess: text, glob: null, splits: false }
}

export const UNKNOWN_WORD: Word = { ...plainWord(HOLE), splits: true }

export function isKnown({ text }: Word): boolean {
  return !text.includes(HOLE)
}

/** The grammar parts a word at a continued line and at some escapes, so neighbours with no space between are joined. */
export function wordsOf(nodes: Node[], source: string, variables: Variables): Word[] {
  const groups: Node[][] = []
  let end: number | null = null
  for (const node of nodes) {
    const touches = end !== null && /^(\\\n)*$/.test(source.slice(end, node.startIndex))
    if (touches) groups.at(-1)?.push(node)
    else groups.push([node])
    end = node.endIndex
  }
  return groups.flatMap((group) => {
    const guesses = expandBraces(patternOf(group, variables, true))
    return expandBraces(patternOf(group, variables, false)).map((pattern, index) => ({
      text: textOf(pattern),
      guess: textOf(guesses[index] ?? pattern),
      glob: /[*?]|\[.*\]/.test(pattern.replace(/\\./gs, '_')) ? pattern : null,
      splits: pattern.includes(SPLITTING_HOLE),
    }))
  })
}

/** In a pattern, a backslash marks each character that was quoted and would otherwise be special. */
function patternOf(nodes: Node[], variables: Variables, guessing: boolean): string {
  function part(node: Node, inQuotes: boolean): string {
    const { type, text, children } = node
    switch (type) {
      case 'command_name':
      case 'concatenation':
      case 'translated_string':
      case 'variable_assignment':
        return parts(children)
      case 'raw_string':
        return quote(text.slice(1, -1))
      case 'ansi_c_string':
        return quote(ansiText(text.slice(2, -1)))
      case 'string':
        return stringPattern(node, (child) => part(child, true))
      case 'process_substitution':
        return `/dev/fd/${HOLE}`
      case 'simple_expansion':
      case 'expansion':
      case 'command_substitution': {
        const name = /^\$\{?(\w+)\}?$/.exec(text)?.[1] ?? ''
        if (name === 'HOME' && !variables.has(name)) return quote(homedir())
        const value = guessing ? variables.get(name) : undefined
        return value === undefined ? (inQuotes ? HOLE : SPLITTING_HOLE) : quote(value)
      }
      default:
        return children.length > 0
          ? SPLITTING_HOLE
          : text.replace(/\\(.)/gs, (_, char) => quote(char.replace('\n', '')))
    }
  }
  // The dollar of $"…" only asks for a translation.
  const parts = (all: Node[]): string =>
    all
      .map((node, at) => (node.type === '$' && all[at + 1]?.text[0] === '"' ? '' : part(node, false)))
      .join('')
  return parts(nodes)
    .replace(/^~(?=\/|$)/, () => quote(homedir()))
    .replace(/^~[^/]*/, HOLE)
}

/** Cut from the source, since the grammar's pieces leave out line ends. */
function stringPattern(node: Node, expand: (child: Node) => string): string {
  const literal = (from: number, to: number): string =>
    quote(node.text.slice(from, to).replace(/\\([$`"\\\n])/g, (_, char) => char.replace('\n', '')))
  let pattern = ''
  let at = 1
  for (const child of node.namedChildren.filter(({ type }) => type !== 'string_content')) {
    const spaces = child.text.length - child.text.trimStart().length
    pattern += literal(at, child.startIndex - node.startIndex + spaces) + expand(child)
    at = child.endIndex - node.startIndex
  }
  return pattern + literal(at, -1)
}

function ansiText(text: string): string {
  return text.replace(/\\(x[\da-f]{1,2}|[0-7]{1,3}|.)/gis, (_, code: string) => {
    if (/^x./.test(code)) return String.fromCharCode(Number.parseInt(code.slice(1), 16))
    if (/^[0-7]/.test(code)) return String.fromCharCode(Number.parseInt(code, 8) & 0xff)
    return ESCAPES[code] ?? HOLE
  })
}

function quote(text: string): string {
  return text.replace(/[\\*?[\]{},~]/g, '\\$&')
}

function textOf(pattern: string): string {
  return pattern.replace(/\\(.)/gs, '$1').replaceAll(SPLITTING_HOLE, HOLE)
}

function expandBraces(whole: string): string[] {
  const done: string[] = []
  const todo = [whole]
  for (let pattern = todo.shift(); pattern !== undefined; pattern = todo.shift()) {
    if (done.length + todo.length > MAX_BRACE_WORDS) return [SPLITTING_HOLE]
    const bare = pattern.replace(/\\./gs, '__')
    const list = /\{[^{}]*(,|\.\.)[^{}]*\}/.exec(bare)
    if (list === null) {
      done.push(pattern)
      continue
    }
    const [head, tail] = [pattern.slice(0, list.index), pattern.slice(list.index + list[0].length)]
    let at = list.index + 1
    const items = list[0].slice(1, -1).split(',')
    const texts = items.map(({ length }) => {
      at += length + 1
      return pattern.slice(at - length - 1, at - 1)
    })
    todo.unshift(...(items.length > 1 ? texts : [SPLITTING_HOLE]).map((item) => head + item + tail))
  }
  return done
}
