/** Finds the simple commands of a script, however they are nested or joined. */
import type { Node, Parser } from 'web-tree-sitter'
import { HOLE, isKnown, type Word, wordsOf } from './words.ts'

export interface SimpleCommand {
  /** The `NAME=value` words before the program. */
  assignments: Word[]
  /** Empty where only variables are set. */
  words: Word[]
  /** The text of a here-document or here-string on its standard input. */
  input: string | null
}

export interface Redirect {
  target: Word
  writes: boolean
}

export interface Script {
  commands: SimpleCommand[]
  redirects: Redirect[]
  /** False where the grammar failed, or is known to read the text otherwise than bash does. */
  sure: boolean
}

const RESERVED = /^([{}]|do|done|then|else|elif|fi|esac)$/
const ONE_LINE = /^((declaration_|unset_)?command|redirected_statement|(file|herestring)_redirect)$/
const SUBSTITUTION = /`|\$\(/

/** `variables` gains the values that the script assigns. */
export function parseScript(parser: Parser, source: string, variables: Map<string, string>): Script {
  const tree = parser.parse(source)
  const script: Script = { commands: [], redirects: [], sure: tree !== null && !tree.rootNode.hasError }
  const words = (nodes: Node[]): Word[] => wordsOf(nodes, source, variables)
  const add = (command: Partial<SimpleCommand>): void =>
    void script.commands.push({ assignments: [], words: [], input: null, ...command })

  function visit(node: Node, redirects: Node[]): void {
    if (isMisread(node, source)) script.sure = false
    const { type, children } = node
    if (type === 'redirected_statement') {
      const own = children.filter(isRedirect)
      for (const child of children) visit(child, isRedirect(child) ? [] : [...own, ...redirects])
      return
    }
    if (type === 'command') {
      const all = [...children.filter(isRedirect), ...redirects].flatMap((each) => [
        each,
        ...each.children.filter(isRedirect),
      ])
      const own = [...node.childrenForFieldName('name'), ...node.childrenForFieldName('argument')]
      add({
        assignments: words(children.filter((child) => child.type === 'variable_assignment')),
        words: words([...own, ...all.flatMap(strayWords)].sort((a, b) => a.startIndex - b.startIndex)),
        input: inputOf(all, words),
      })
    } else if (type === 'file_redirect') {
      const operator = children.find((child) => !child.isNamed)?.text ?? ''
      const [target] = words(node.childrenForFieldName('destination'))
      if (target && !(operator.endsWith('&') && /^(\d+|-)$/.test(target.text)))
        script.redirects.push({ target, writes: operator.includes('>') })
    } else if (type === 'variable_assignment') {
      const [value] = words(node.childrenForFieldName('value'))
      variables.set(node.firstChild?.text ?? '', value?.guess ?? '')
      if (node.parent?.type !== 'command') add({ assignments: words([node]) })
    } else if (type === 'for_statement') {
      variables.set(node.childForFieldName('variable')?.text ?? '', HOLE)
      add({ assignments: words(node.childrenForFieldName('value')) })
    } else if (
      /^(declaration|unset|test)_command$|^function_definition$|^(arithmetic_)?expansion$/.test(type)
    ) {
      // None runs a program, but each can change what a later command means.
      add({})
    } else if (type === 'command_substitution' && /^`.*\\/s.test(node.text)) {
      const inner = parseScript(parser, node.text.slice(1, -1).replace(/\\([`$\\])/g, '$1'), variables)
      script.commands.push(...inner.commands)
      script.redirects.push(...inner.redirects)
      script.sure &&= inner.sure
      return
    }
    // The grammar hangs the redirect of a list's last command on the whole list.
    const passesOn = /^(list|pipeline|negated_command)$/.test(type)
    for (const [at, child] of children.entries())
      visit(child, passesOn && at === children.length - 1 ? redirects : [])
  }

  try {
    if (tree) visit(tree.rootNode, [])
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    script.sure = false
  } finally {
    tree?.delete()
  }
  return script
}

function isRedirect({ type }: Node): boolean {
  return type.endsWith('_redirect')
}

/** In `git > log push`, the grammar takes `push` for a second file. */
function strayWords(redirect: Node): Node[] {
  const files = redirect.childrenForFieldName('destination')
  const closes = redirect.children.some(({ type }) => type.endsWith('&-'))
  const first = files.findIndex((file, at) => at > 0 && file.startIndex > (files[at - 1]?.endIndex ?? 0))
  return [
    ...files.slice(closes ? 0 : first < 0 ? files.length : first),
    ...redirect.childrenForFieldName('argument'),
  ]
}

function inputOf(redirects: Node[], words: (nodes: Node[]) => Word[]): string | null {
  const inputs = redirects.filter(({ text }) => /^\d*</.test(text))
  const [only] = inputs
  if (only === undefined || inputs.length > 1 || !only.text.startsWith('<<')) return null
  if (only.type === 'herestring_redirect') {
    const [word] = words(only.namedChildren)
    return word && isKnown(word) ? word.text : null
  }
  const body = childOf(only, 'heredoc_body')?.text ?? ''
  return isQuoted(only) || !/[$`\\]/.test(body) ? body : null
}

function childOf(node: Node, type: string): Node | undefined {
  return node.children.find((child) => child.type === type)
}

function isQuoted(heredoc: Node): boolean {
  return /['"\\]/.test(childOf(heredoc, 'heredoc_start')?.text ?? '')
}

/** The places where a tree without errors can still hide a command. */
function isMisread(node: Node, source: string): boolean {
  const unescaped = (text: string): string => text.replace(/\\./gs, '_')
  // As in `{fd}>log git push`, where the first word is no program.
  if (isRedirect(node) && /\{\w+\}$/.test(source.slice(Math.max(0, node.startIndex - 200), node.startIndex)))
    return true
  // The grammar can miss the end of a line that a backslash follows.
  const gaps = ONE_LINE.test(node.type)
    ? node.children.map((child, at, all) =>
        source.slice(all[at - 1]?.endIndex ?? child.startIndex, child.startIndex),
      )
    : []
  if (gaps.some((gap) => unescaped(gap).includes('\n'))) return true
  switch (node.type) {
    case 'redirected_statement':
      return node.childForFieldName('body') === null && node.children.flatMap(strayWords).length > 0
    case 'simple_expansion':
      return /\$(\s|\\\n)/.test(node.text)
    case 'command_name':
      return RESERVED.test(node.text)
    case 'comment':
      return !/(^|[ \t\n;&|(])$/.test(unescaped(source.slice(0, node.startIndex)))
    case 'word':
    case 'regex':
    case 'extglob_pattern':
      return /[`\n]|[$<>]\(/.test(unescaped(node.text))
    case 'string_content':
      return SUBSTITUTION.test(unescaped(node.text))
    case 'raw_string':
      // Bash runs what is in an array's subscript, and in single quotes inside "${…}".
      return (node.parent?.type === 'expansion' ? SUBSTITUTION : /\w\[(`|\$\()/).test(node.text)
    case 'expansion':
      return node.text.endsWith('@P}')
    case 'heredoc_redirect':
      return isMisreadHeredoc(node, source, unescaped)
    default:
      return false
  }
}

function isMisreadHeredoc(node: Node, source: string, unescaped: (text: string) => string): boolean {
  const [start, body, end] = ['heredoc_start', 'heredoc_body', 'heredoc_end'].map((type) =>
    childOf(node, type),
  )
  if (!start || !end) return true
  const mark = start.text.replace(/['"\\]/g, '')
  const indent = childOf(node, '<<-') ? /^\t+/ : /^/
  const lineEnd = source.indexOf('\n', end.endIndex)
  const lines = source
    .slice(start.endIndex, lineEnd < 0 ? undefined : lineEnd)
    .split('\n')
    .slice(1)
  if (lines.findIndex((line) => line.replace(indent, '') === mark) !== lines.length - 1) return true
  if (!body || isQuoted(node)) return false
  const parsed = body.namedChildren.filter(({ type }) => type !== 'heredoc_content')
  return SUBSTITUTION.test(unescaped(parsed.reduce((text, child) => text.replace(child.text, ''), body.text)))
}
