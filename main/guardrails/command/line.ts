/** Reads a command line into all that it runs. */

import { realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import type { Parser } from 'web-tree-sitter'
import { bashParser } from './grammar.ts'
import { parseScript, type Redirect, type SimpleCommand } from './syntax.ts'
import { HOLE, isKnown, plainWord, type Word } from './words.ts'
import { programName, unwrap } from './wrappers.ts'

export interface Invocation extends SimpleCommand {
  /** The base name, in lower case. Empty where nothing is run. */
  program: string
  /** What it runs in its turn. */
  inner: Invocation[]
  transparent: boolean
}

export interface CommandLine {
  source: string
  top: Invocation[]
  /** Those at the top and all that they run, in order. */
  all: Invocation[]
  redirects: Redirect[]
  /** The folders that it moves to, in order. */
  folders: Word[]
  /** Why it may run something that is not listed. Completes "because …". */
  doubt: string | null
}

const MAX_DEPTH = 12
const MAX_COMMANDS = 2000
const ONE_FILE_MANY_PROGRAMS = /^(busybox|toybox|coreutils)$/

export async function readCommandLine(source: string, project: string): Promise<CommandLine> {
  return read(await bashParser(), source, project)
}

function read(parser: Parser, source: string, project: string): CommandLine {
  const line: CommandLine = { source, top: [], all: [], redirects: [], folders: [], doubt: null }
  const variables = new Map<string, string>()
  function doubt(why: string): [] {
    line.doubt ??= why
    return []
  }

  function script(text: string | null, depth: number): Invocation[] {
    if (text === null) return doubt('it runs a script that is only known when it runs')
    const { commands, redirects, sure } = parseScript(parser, text, variables)
    if (!sure) doubt('it could not be parsed with certainty')
    line.redirects.push(...redirects)
    return commands.flatMap((command) => invoke(command, depth))
  }

  function invoke(command: SimpleCommand, depth: number): Invocation[] {
    if (depth > MAX_DEPTH || line.all.length > MAX_COMMANDS) return doubt('it holds too many commands')
    const [name, ...args] = command.words
    const program = programName(name?.text ?? '')
    if (name && (name.splits || name.glob !== null || program.includes(HOLE)))
      doubt('the name of a program in it is only known when it runs')
    const {
      commands = [],
      scripts = [],
      folders = [],
      transparent = false,
    } = unwrap(program, args, command.input)
    const invocation: Invocation = { ...command, program, inner: [], transparent }
    line.all.push(invocation)
    line.folders.push(...folders)
    if (program === 'cd' || program === 'pushd')
      line.folders.push(
        args.find(({ text }) => !text.startsWith('-')) ?? plainWord(args.length > 0 ? '.' : homedir()),
      )
    const target = name && linkTarget(name, project)
    const renamed = target && target !== program ? [[plainWord(target), ...args]] : []
    invocation.inner = [
      ...[...commands, ...renamed].flatMap((words) =>
        invoke({ assignments: [], words, input: command.input }, depth + 1),
      ),
      ...scripts.flatMap((text) => script(text, depth + 1)),
    ]
    return [invocation]
  }

  line.top = script(source, 0)
  return line
}

/** The program behind a path, which may be a link with any name. */
function linkTarget(name: Word, project: string): string | null {
  if (!name.text.includes('/') || !isKnown(name)) return null
  try {
    const target = programName(realpathSync(resolve(project, name.text)))
    return ONE_FILE_MANY_PROGRAMS.test(target) ? null : target
  } catch {
    return null
  }
}

/** The command as it was written, less its quotes. */
export function writtenText({ assignments, words }: Invocation): string {
  return [...assignments, ...words].map(({ text }) => text).join(' ')
}

/** The ways to put a command that a deny or ask rule is tried on. They may have holes. */
export function readingsOf({ program, words }: Invocation): string[] {
  const [name, ...args] = words
  if (name === undefined) return []
  // A pattern with no dot or slash may as well stand for a subcommand or an option.
  const open = ({ text, glob }: Word): string =>
    glob && !/[./]/.test(text) ? text.replace(/[*?[].*/s, HOLE) : text
  const lists = [args.map(({ text }) => text), args.map(({ guess }) => guess), args.map(open)]
  return [...new Set([program, name.text].flatMap((head) => lists.map((list) => [head, ...list].join(' '))))]
}
