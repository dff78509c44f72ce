/** The paths that a command line names, and what it seems to do with each. */
import { existsSync } from 'node:fs'
import { glob, lstat } from 'node:fs/promises'
import { basename, isAbsolute, resolve, sep } from 'node:path'
import { realPath } from '../../workspace/paths.ts'
import { type Folders, locate, type Place } from '../place.ts'
import type { CommandLine, Invocation } from './line.ts'
import { HOLE, isKnown, type Word } from './words.ts'

interface Use {
  reads: boolean
  /** `maybe` is for a program whose ways are not known. */
  writes: 'yes' | 'maybe' | 'no'
  /** It takes a folder with all that is in it. */
  deep: boolean
  redirect?: boolean
}

export interface NamedPath extends Use {
  place: Place
  exists: boolean
}

const MAX_FOLDERS = 32
const MAX_MATCHES = 2000
const DEVICES = /^\/dev\/(null|stdin|stdout|stderr|tty|fd\/\d+)$/
const PRINTERS = /^(echo|printf)$/
const READERS =
  /^(cat|head|tail|less|more|wc|ls|stat|file|du|tree|diff|cmp|cut|nl|od|xxd|strings|jq|[ef]?grep|rg|cd|pushd|test|basename|dirname|realpath|readlink|md5sum|sha\d*sum|git (add|blame|commit|diff|grep|log|ls-files|show|status))$/
const WRITERS = /^(rm|rmdir|unlink|shred|mv|tee|touch|truncate|mkdir|chmod|chown|chgrp|ln|git (rm|mv))$/
const COPIERS = /^(cp|install|rsync)$/
const DEEP = /^(rm|mv|cp|rsync|tar|zip|rg|git (rm|mv|grep))$/

export async function namedPaths(line: CommandLine, folders: Folders): Promise<NamedPath[]> {
  const starts = await workingFolders(line, await realPath(folders.project))
  const redirects = line.redirects.map(({ target, writes }): [Word, Use] => [
    target,
    { reads: !writes, writes: writes ? 'yes' : 'no', deep: false, redirect: true },
  ])
  // What `echo` prints is mere text, unless it can become another command's arguments.
  const feeds = line.all.some(({ words }) => !words.every(isKnown))
  const uses = line.all.flatMap((each) => usesOf(each, feeds))
  const wanted = new Map<string, [string, Use]>()
  for (const [word, use] of [...uses, ...redirects]) {
    for (const start of starts) {
      for (const path of await pathsOf(word, start)) wanted.set(JSON.stringify([path, use]), [path, use])
    }
  }
  const named = [...wanted.values()].map(async ([path, use]) => {
    // Most words are no paths, and some cannot be one.
    const place = await locate(folders, path).catch(() => null)
    return place ? [{ ...use, place, exists: (await lstat(place.path).catch(() => null)) !== null }] : []
  })
  return (await Promise.all(named)).flat()
}

/** A `cd` can fail, or hold only in a subshell, so every folder on the way counts for every word. */
async function workingFolders(line: CommandLine, project: string): Promise<string[]> {
  const starts = new Set([project])
  let latest = project
  for (const word of line.folders) {
    for (const start of [...starts].slice(-MAX_FOLDERS)) {
      for (const path of await pathsOf(word, start)) if (existsSync(path)) starts.add(path)
    }
    // The line may make this one itself.
    latest = (await pathsOf(word, latest))[0] ?? latest
    starts.add(latest)
  }
  return [...starts]
}

function usesOf({ program, assignments, words, inner }: Invocation, feeds: boolean): [Word, Use][] {
  const [name, ...args] = words
  const key = program === 'git' ? `git ${args[0]?.text}` : program
  const has = (flag: RegExp): boolean => args.some(({ text }) => flag.test(text))
  const read: Use = { reads: true, writes: 'no', deep: false }
  const values = assignments.map((word): [Word, Use] => [word, { ...read, writes: 'maybe' }])
  if (name?.text.includes('/')) values.push([name, read])
  if (PRINTERS.test(program))
    return [...values, ...(feeds ? args : []).map((word): [Word, Use] => [word, read])]

  const edits = /^(sed|perl)$/.test(program) && has(/^(-[a-zA-Z]{0,3}i|--in-place)/)
  const onlyReads =
    (READERS.test(key) && !has(/^--output/)) ||
    program === 'sed' ||
    inner.length > 0 ||
    (program === 'find' && !has(/^-(delete|f)/))
  const deep =
    DEEP.test(key) || (/^([ef]?grep|ch(mod|own|grp))$/.test(program) && has(/^(-[a-zA-Z]*[rR]|--recursive)/))
  const use: Use = {
    reads: true,
    writes: edits || WRITERS.test(key) ? 'yes' : onlyReads ? 'no' : 'maybe',
    deep,
  }
  const operands = args.filter(({ text }) => !text.startsWith('-'))
  const last = operands.at(-1)
  if (last && (COPIERS.test(program) || program === 'mv') && !has(/^(-[a-z]*t$|--target)/)) {
    const written: Use = { reads: false, writes: 'yes', deep: false }
    const sources = operands.slice(0, -1)
    const landed = sources.map(({ text }) => `${last.text}/${basename(text)}`)
    return [
      ...values,
      ...sources.map((word): [Word, Use] => [word, program === 'mv' ? use : { ...read, deep }]),
      ...[last, ...landed.map((text) => ({ ...last, text, guess: text, glob: null }))].map(
        (word): [Word, Use] => [word, written],
      ),
    ]
  }
  // With only a pattern, these look through the folder that they run in.
  const here = deep && /grep$|^rg$/.test(key) && operands.length <= (program === 'git' ? 2 : 1)
  const all = here && name ? [...args, { ...name, text: '.', guess: '.' }] : args
  return [
    ...values,
    ...all.map((word): [Word, Use] => [
      word,
      program === 'dd' && word.text.startsWith('of=') ? { ...use, writes: 'yes' } : use,
    ]),
  ]
}

async function pathsOf(word: Word, start: string): Promise<string[]> {
  const texts = [word.text, word.guess]
    // As in --file=PATH, REVISION:PATH, @PATH and -fPATH.
    .flatMap((text) => [text, text.replace(/^[^=]*=@?/, ''), text.replace(/^[^:/]{2,}:|^@|^-[a-zA-Z]/, '')])
    .filter((text) => text !== '' && !DEVICES.test(text.replace(HOLE, '0')))
    // What stands before a slash is most likely the folder itself, as in "$(pwd)/src".
    .map((text) => text.replace(`${HOLE}/`, (hole, at) => (at === 0 ? '' : hole)).replaceAll(HOLE, '_'))
  if (word.glob && isKnown(word)) texts.push(...(await matchesOf(word.glob, start)))
  const paths = [...new Set(texts)].map(async (text) => {
    const folded = resolve(start, text)
    if (!text.includes('..')) return [folded]
    // The system follows a link before it takes the `..` behind it.
    return [folded, await realPath(isAbsolute(text) ? text : start + sep + text).catch(() => folded)]
  })
  return (await Promise.all(paths)).flat()
}

async function matchesOf(pattern: string, cwd: string): Promise<string[]> {
  const matches: string[] = []
  // Node's patterns have no escapes, and to bash `**` is only `*`.
  const plain = pattern.replace(/\\(.)|\*+/gs, (_, char?: string) =>
    char === undefined ? '*' : /[*?[]/.test(char) ? `[${char}]` : char,
  )
  for await (const match of glob(plain, { cwd })) if (matches.push(match) === MAX_MATCHES) break
  return matches
}
