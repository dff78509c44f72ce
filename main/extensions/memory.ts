/** Memory: a Markdown file an entry, in the data folder, for the user and for each project. */

import { existsSync } from 'node:fs'
import { cp, readdir, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { MAX_MEMORY_CHARS, type MemoryEntry, type MemoryScope } from '../../shared/briefing.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import { sha256 } from '../base/bytes.ts'
import { WorkQueue } from '../base/work-queue.ts'
import { writeAtomic } from '../workspace/atomic-write.ts'
import { causeOf } from '../workspace/file-errors.ts'
import { realPath } from '../workspace/paths.ts'
import { firstLineOf, parseFrontMatter, slugOf } from './front-matter.ts'
import { type Checks, loadMarkdown } from './markdown-file.ts'
import type { Places } from './places.ts'

const MAX_ENTRIES = 500
const MAX_INDEXED_CHARS = 200
const NAME_WORDS = 4
/** Windows keeps these names for devices. */
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d)$/

export interface Draft {
  scope: MemoryScope
  text: string
  /** With none, an entry is added and named after its first words. */
  name?: string
  /** The text that the named entry must still have. With none, it must not exist. */
  was?: string
}

/** One at a time, so that two sessions never give two entries one name. */
const changes = new WorkQueue()

/** The project's, then the user's, then the bundles'. */
export async function loadMemories(places: Places): Promise<MemoryEntry[]> {
  const bundles = (await places.bundled?.(places.project)) ?? []
  const scopes: MemoryScope[] = places.project === null ? ['user'] : ['project', 'user']
  const lists = await Promise.all([
    ...scopes.map(async (scope) => entriesIn(await folderOf(places, scope), { scope })),
    ...bundles.map(({ bundle, memories, refuses }) =>
      memories ? entriesIn(memories, { scope: 'bundle', bundle }, { content: refuses }) : [],
    ),
  ])
  return lists.flat()
}

/** An entry as the index has it. */
export function indexLine({
  name,
  description,
  text,
}: Pick<MemoryEntry, 'name' | 'description' | 'text'>): string {
  return `- ${name}: ${description}${description === text ? '' : ' […]'}`
}

/** Resolves with the entry's name. A text that is there already is not added again. */
export function saveMemory(places: Places, { scope, text: typed, name, was }: Draft): Promise<string> {
  return changeMemory(async () => {
    const text = typed.trim().toWellFormed().replace(/\r\n?/g, '\n')
    if (text === '') throw refusal('A memory needs some text.')
    if (text.includes('\0')) throw refusal('A memory cannot hold a NUL character.')
    if (text.length > MAX_MEMORY_CHARS)
      throw refusal(`A memory holds at most ${MAX_MEMORY_CHARS} characters, and this has ${text.length}.`)
    const all = await loadMemories(places)
    const own = all.filter((entry) => entry.scope === scope)
    const old = own.find((entry) => (name === undefined ? entry.text === text : entry.name === name))
    if (old && name === undefined) return old.name
    if (old && old.text !== was)
      throw refusal(`${name} has changed since it was opened. Copy your text, and open it again.`)
    if (!old && own.length >= MAX_ENTRIES)
      throw refusal(`There are ${MAX_ENTRIES} memories here already, which is the limit.`)
    const chosen =
      old?.name ?? freeName(name === undefined ? slugOf(firstLineOf(text), NAME_WORDS) : slugOf(name), all)
    await writeAtomic(old?.source ?? join(await folderOf(places, scope), `${chosen}.md`), `${text}\n`)
    return chosen
  })
}

export function deleteMemory(places: Places, scope: MemoryScope, name: string): Promise<void> {
  return changeMemory(async () => {
    const entry = (await loadMemories(places)).find((each) => each.scope === scope && each.name === name)
    if (entry) await rm(entry.source, { force: true })
  })
}

/** For a project that has moved. An entry that the new place has by that name stays as it is. */
export function carryMemories(dataDir: string, from: string, to: string): Promise<void> {
  return changeMemory(async () => {
    const old = await folderOf({ dataDir, project: from }, 'project')
    const next = await folderOf({ dataDir, project: to }, 'project')
    if (old !== next && existsSync(old)) await cp(old, next, { recursive: true, force: false })
  })
}

function changeMemory<Value>(change: () => Promise<Value>): Promise<Value> {
  return changes.run(change).catch((cause: unknown) => {
    throw cause instanceof FlotillaError ? cause : refusal(`Memory was not changed: ${causeOf(cause)}.`)
  })
}

function refusal(message: string): FlotillaError {
  return new FlotillaError('input', message)
}

function freeName(wanted: string, entries: MemoryEntry[]): string {
  const stem = wanted === '' || RESERVED.test(wanted) ? `note${wanted && `-${wanted}`}` : wanted
  const taken = new Set(entries.map(({ name }) => name.toLowerCase()))
  let name = stem
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`
  return name
}

async function folderOf(
  { dataDir, project }: Pick<Places, 'dataDir' | 'project'>,
  scope: MemoryScope,
): Promise<string> {
  if (scope === 'user') return join(dataDir, 'memory', 'user')
  if (project === null) throw refusal('Choose the project that this memory is for.')
  const real = await realPath(project)
  const hash = sha256(real).slice(0, 8)
  return join(dataDir, 'memory', `${slugOf(basename(real), 3)}-${hash}`)
}

async function entriesIn(
  folder: string,
  origin: Pick<MemoryEntry, 'scope' | 'bundle'>,
  checks?: Checks,
): Promise<MemoryEntry[]> {
  const files = (await readdir(folder).catch(() => [])).filter((file) => /^[^.].*\.md$/i.test(file))
  const entries: MemoryEntry[] = []
  for (const file of files.sort()) {
    const source = join(folder, file)
    const loaded = await loadMarkdown(source, checks)
    if (loaded === null) continue
    const entry = {
      ...origin,
      id: source,
      source,
      name: file.slice(0, -3).normalize(),
      text: '',
      tokens: null,
    }
    if ('problem' in loaded) entries.push({ ...entry, state: 'failed', note: loaded.problem })
    else if (loaded.text.trim() === '') entries.push({ ...entry, state: 'off', note: 'It is empty.' })
    else {
      const text = loaded.text.trim()
      const full = { ...entry, text, description: describe(text) }
      entries.push({ ...full, state: 'loaded', tokens: estimateTokens(indexLine(full)) })
    }
  }
  return entries
}

function describe(text: string): string {
  const parsed = parseFrontMatter(text)
  const own =
    'problem' in parsed ? firstLineOf(text) : parsed.fields.get('description') || firstLineOf(parsed.body)
  return (own || text.replace(/\s+/g, ' ')).slice(0, MAX_INDEXED_CHARS).toWellFormed()
}
