/** Programs that run other programs, and how to find what they run. */
import { HOLE, isKnown, plainWord, UNKNOWN_WORD, type Word } from './words.ts'

/** What a command runs in its turn. */
export interface Wrapped {
  commands?: Word[][]
  /** Null is a script that cannot be seen. */
  scripts?: (string | null)[]
  /** Folders in which it runs them. */
  folders?: Word[]
  /** It adds nothing to what it runs, so allowing that allows it. */
  transparent?: boolean
}

interface Options {
  /** The short options that take a value. */
  short?: string
  long?: string[]
  /** How many operands come before the command. */
  skip?: number
}

const WRAPPERS: Record<string, Options> = {
  env: { short: 'uCSPa', long: ['unset', 'chdir', 'split-string', 'argv0'] },
  sudo: {
    short: 'ugpCDRTUrth',
    long: [
      'user',
      'group',
      'prompt',
      'close-from',
      'chdir',
      'chroot',
      'command-timeout',
      'other-user',
      'role',
      'type',
      'host',
    ],
  },
  doas: { short: 'uC' },
  nohup: {},
  setsid: {},
  time: { short: 'fo', long: ['format', 'output'] },
  timeout: { short: 'sk', long: ['signal', 'kill-after'], skip: 1 },
  nice: { short: 'n', long: ['adjustment'] },
  ionice: { short: 'cn', long: ['class', 'classdata'] },
  stdbuf: { short: 'ioe', long: ['input', 'output', 'error'] },
  command: {},
  builtin: {},
  exec: { short: 'a' },
  coproc: {},
  '!': {},
  busybox: {},
  xargs: {
    short: 'adEILnPsJRS',
    long: ['arg-file', 'delimiter', 'max-args', 'max-procs', 'max-chars', 'process-slot-var'],
  },
}

const TRANSPARENT = /^(nohup|time|timeout|nice|command|exec)$/
const SHELLS = /^(r?ba|da|a|z|m?k|t?c|fi)?sh$/
/** Their options are not known, so any of their words may begin the command. */
const RUNNERS =
  /^(watch|flock|chroot|nsenter|unshare|strace|ltrace|taskset|chrt|parallel|script|su|runuser|pkexec|caffeinate|arch|xcrun|xvfb-run|systemd-run|npx|bunx|uvx|cross-env|wsl|cmd|powershell|pwsh)$|^(npm|pnpm|yarn|bundle|direnv|mise) exec$|^(uv|poetry|pipenv|conda|pdm) run$|^git (submodule|bisect|rebase)$/
/** Those of them that hand a word to a shell. */
const SCRIPT_RUNNERS = /^(watch|flock|parallel|script|su|runuser|wsl|cmd|powershell|pwsh|git)$/
const GIT: Options = {
  short: 'Cc',
  long: ['git-dir', 'work-tree', 'namespace', 'config-env', 'attr-source', 'super-prefix'],
}
const ASSIGNMENT = /^\w+\+?=/

/** macOS and Windows find a program in any letter case. */
export function programName(text: string): string {
  return text
    .replace(/^.*[\\/]/s, '')
    .toLowerCase()
    .replace(/\.(exe|cmd|bat)$/, '')
}

export function unwrap(program: string, args: Word[], input: string | null): Wrapped {
  const options = Object.hasOwn(WRAPPERS, program) ? WRAPPERS[program] : undefined
  if (options) return wrapper(program, args, options, input)
  if (SHELLS.test(program)) return shell(program, args, input)
  if (RUNNERS.test(program)) return runner(program, args)
  if (RUNNERS.test(`${program} ${args[0]?.text}`)) return runner(program, args.slice(1))
  if (program.startsWith('git-'))
    return { commands: [[plainWord('git'), plainWord(program.slice(4)), ...args]] }
  switch (program) {
    case 'git':
      return git(args)
    case 'find':
      return { commands: findActions(args) }
    case 'eval':
      return { scripts: [scriptOf(readOptions(args, {}).rest)] }
    case 'trap':
      return { scripts: [scriptOf(readOptions(args, {}).rest.slice(0, 1))] }
    case 'source':
    case '.':
      return args.some(isStream) ? { scripts: [input] } : {}
    case 'alias':
      return {
        scripts: args.map((word) => (isKnown(word) ? `${word.text.replace(/^[^=]*=?/, '')} "$@"` : null)),
      }
    default:
      return {}
  }
}

/** `given` holds each option under its letter or whole name, with its value if it takes one. */
function readOptions(
  args: Word[],
  { short = '', long = [] }: Options,
): { given: [string, Word | undefined][]; rest: Word[] } {
  const given: [string, Word | undefined][] = []
  const rest = [...args]
  while (rest[0]?.text.startsWith('-')) {
    const text = rest.shift()?.text ?? ''
    if (text === '--') break
    if (text.startsWith('--')) {
      const [, typed = '', value] = /^--([^=]*)(?:=(.*))?$/s.exec(text) ?? []
      const name = long.find((each) => each.startsWith(typed))
      given.push([
        name ?? typed,
        value === undefined ? (name === undefined ? undefined : rest.shift()) : plainWord(value),
      ])
      continue
    }
    for (const [at, letter] of text.slice(1).split('').entries()) {
      const attached = text.slice(at + 2)
      given.push([
        letter,
        short.includes(letter) ? (attached ? plainWord(attached) : rest.shift()) : undefined,
      ])
      if (short.includes(letter)) break
    }
  }
  const unsure = args.slice(0, args.length - rest.length).some(({ splits }) => splits)
  return { given, rest: unsure ? [UNKNOWN_WORD, ...rest] : rest }
}

function wrapper(program: string, args: Word[], options: Options, input: string | null): Wrapped {
  const { given, rest } = readOptions(args, options)
  const values = (names: RegExp): Word[] =>
    given.flatMap(([name, value]) => (names.test(name) && value) || [])
  const has = (names: RegExp): boolean => given.some(([name]) => names.test(name))
  if (program === 'command' && has(/^[vV]$/)) return {}
  const operands = rest.slice(rest[0]?.splits ? 0 : options.skip)
  const start = operands.findIndex(
    (word) => !ASSIGNMENT.test(word.text) || (word.splits && program !== 'time'),
  )
  const command = start < 0 ? [] : operands.slice(start)
  if (program === 'xargs') {
    const attached = args.flatMap(({ text }) => /^-[0prtx]*i(.+)/s.exec(text)?.[1] ?? [])
    const marks = ['{}', ...attached, ...values(/^[IJ]$|^replace$/).map(({ text }) => text)]
    const filled = has(/^[iIJ]$|^replace$/) ? command.map((word) => withHoles(word, marks)) : command
    return { commands: command.length > 0 ? [[...filled, UNKNOWN_WORD]] : [] }
  }
  const split = program === 'env' ? values(/^(S|split-string)$/) : []
  if (split.length > 0) return { scripts: [scriptOf([plainWord('env'), ...split, ...rest])] }
  if (program === 'sudo' && command.length === 0 && has(/^(s|i|shell|login)$/)) return { scripts: [input] }
  return {
    commands: command.length > 0 ? [command] : [],
    folders: values(/^(C|D|chdir)$/),
    transparent: TRANSPARENT.test(program) && start === 0 && !has(/^(o|output)$/),
  }
}

function shell(program: string, args: Word[], input: string | null): Wrapped {
  // To a shell, `+x` is an option too, and the value of -o is always the next word.
  const dashed = args.map((word) =>
    /^[-+][a-z]+$/i.test(word.text) ? plainWord(`-${word.text.slice(1).replace(/(o)(.+)/i, '$2$1')}`) : word,
  )
  const { given, rest } = readOptions(dashed, { short: 'oO', long: ['rcfile', 'init-file'] })
  const flags = given.map(([name]) => name)
  const [first] = rest
  if (flags.includes('c') || flags.includes('command'))
    return {
      scripts: [scriptOf(rest.slice(0, 1))],
      transparent: /^(ba)?sh$/.test(program) && flags.every((flag) => /^[ceux]$/.test(flag)),
    }
  if (flags.includes('version') || flags.includes('help')) return {}
  if (first?.text.startsWith(HOLE) && (first.splits || rest.length > 1)) return { scripts: [null] }
  return first === undefined || flags.includes('s') || isStream(first) ? { scripts: [input] } : {}
}

function runner(name: string, args: Word[]): Wrapped {
  const first = args.findIndex(({ text }) => !text.startsWith('-'))
  const begins = (word: Word, at: number): boolean => at === first || /^[\w./\\:][\w./\\:-]*$/.test(word.text)
  // As in `npx -c SCRIPT`, where a later -c would be the program's own.
  const takesScripts =
    SCRIPT_RUNNERS.test(name) ||
    args.slice(0, first < 0 ? undefined : first).some(({ text }) => /^(-c|--call)\b/.test(text))
  const scripts = takesScripts ? args.filter(({ text }) => /[\s;&|`$]/.test(text)) : []
  return {
    commands: args.flatMap((word, at) => (begins(word, at) ? [args.slice(at)] : [])),
    scripts: scripts.map((word) => scriptOf([word])?.replace(/^--[\w-]+=/, '') ?? null),
  }
}

function git(args: Word[]): Wrapped {
  const { given, rest } = readOptions(args, GIT)
  const settings = given.flatMap(([name, value]) => (/^(c|config-env)$/.test(name) && value) || [])
  const named = rest[0]?.text === 'config' ? rest.findIndex(({ text }) => /^alias\./i.test(text)) : -1
  const aliases = [
    ...settings.filter(({ text }) => /^alias\./i.test(text) || text.startsWith(HOLE)).map(() => null),
    ...(named < 0 ? [] : rest.slice(named + 1, named + 2).map((word) => scriptOf([word]))),
  ]
  return {
    commands: given.length > 0 ? [[plainWord('git'), ...rest]] : [],
    scripts: aliases.map((alias) => alias && (alias.startsWith('!') ? alias.slice(1) : `git ${alias}`)),
    folders: given.flatMap(([name, value]) => (name === 'C' && value) || []),
  }
}

function findActions(args: Word[]): Word[][] {
  return args.flatMap(({ text }, at) => {
    if (!/^-(exec|ok)(dir)?$/.test(text)) return []
    const rest = args.slice(at + 1)
    const end = rest.findIndex(
      (word, index) => word.text === ';' || (word.text === '+' && rest[index - 1]?.text === '{}'),
    )
    // What it finds begins with the folder that it was given, so it is never an option.
    return [rest.slice(0, end < 0 ? undefined : end).map((word) => withHoles(word, ['{}'], `./${HOLE}`))]
  })
}

function withHoles(word: Word, marks: string[], hole = HOLE): Word {
  const text = marks.reduce((filled, mark) => filled.replaceAll(mark, hole), word.text)
  return text === word.text ? word : { ...word, text, guess: text }
}

/** A hole in a script can hold whole commands. */
function scriptOf(words: Word[]): string | null {
  return words.every(isKnown) ? words.map(({ text }) => text).join(' ') : null
}

function isStream({ text }: Word): boolean {
  return /^\/(dev|proc)\//.test(text)
}
