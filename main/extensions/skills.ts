/** Finds the folders that hold a `SKILL.md`. Of two with one name, the nearer to the project counts. */
import { readdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import type { ExtensionEntry } from '../../shared/extensions.ts'
import { isWithin, realPath } from '../workspace/paths.ts'
import { firstLineOf, parseFrontMatter, slugOf } from './front-matter.ts'
import { type Checks, loadMarkdown, projectChecks, userCheck } from './markdown-file.ts'
import { levelsOf, type Places } from './places.ts'

const IN_PROJECT = ['.flotilla', '.agents', '.claude', '.codex', '.cursor', '.github', '.opencode', '.pi']
const IN_HOME = ['.agents', '.claude', '.codex', '.cursor', '.config/opencode', '.pi/agent']
const MAX_DEPTH = 3
/** For each place that is looked in. */
const MAX_FOLDERS = 500
const MAX_DESCRIPTION_CHARS = 1024

type Origin = Pick<ExtensionEntry, 'scope' | 'bundle'>

export interface Skill extends Origin {
  state: 'loaded'
  name: string
  path: string
  /** Its folder, with links resolved. */
  folder: string
  description: string
  body: string
  bodyLine: number
  argumentHint?: string
  /** Whether the model is told of it, and whether it is offered as a `/` command. */
  listed: boolean
  command: boolean
}

export type FoundSkill =
  Skill | (Origin & { state: 'off' | 'failed'; name: string; path: string; note: string })

interface Root {
  folder: string
  origin: Origin
  checks: Checks
  /** The checkout's folder behind a worktree's, which mostly holds the same skills. */
  behind?: boolean
  /** For a project's: where its skills' folders must lie. */
  bound?: string
}

export async function loadSkills(places: Places): Promise<FoundSkill[]> {
  const roots = await rootsOf(places)
  const found = await Promise.all(roots.map(skillsIn))
  const skills: FoundSkill[] = []
  const taken = new Map<string, Skill>()
  for (const [index, own] of found.entries()) {
    for (const skill of own) {
      const first = taken.get(skill.name)
      if (skill.state !== 'loaded' || first === undefined) skills.push(skill)
      else if (first.folder !== skill.folder && !roots[index]?.behind)
        skills.push({ ...skill, state: 'off', note: `${first.path} takes its place.` })
      if (skill.state === 'loaded' && first === undefined) taken.set(skill.name, skill)
    }
  }
  // A project at the home folder finds the user's skills twice.
  return [...new Map(skills.map((skill) => [skill.path, skill])).values()]
}

function homeFolders(): string[] {
  const home = process.env.FLOTILLA_SEARCH_HOME || homedir()
  return IN_HOME.map((name) => join(home, name, 'skills'))
}

async function rootsOf(places: Places): Promise<Root[]> {
  const [levels, checksWithin, bundles = []] = await Promise.all([
    levelsOf(places),
    projectChecks(places),
    places.bundled?.(places.project),
  ])
  const near = levels.filter((level) => level.near).reverse()
  return [
    ...near.flatMap(({ copies }) =>
      copies.flatMap(({ folder, bound }, index) =>
        IN_PROJECT.map(
          (name): Root => ({
            folder: join(folder, name, 'skills'),
            origin: { scope: 'project' },
            checks: { place: checksWithin(bound) },
            behind: index > 0,
            bound,
          }),
        ),
      ),
    ),
    ...[join(places.dataDir, 'skills'), ...homeFolders()].map(
      (folder): Root => ({ folder, origin: { scope: 'user' }, checks: { place: userCheck } }),
    ),
    ...bundles.flatMap(({ bundle, skills: folder, refuses }): Root[] =>
      folder ? [{ folder, origin: { scope: 'bundle', bundle }, checks: { content: refuses } }] : [],
    ),
  ]
}

async function skillsIn(root: Root): Promise<FoundSkill[]> {
  const skills: FoundSkill[] = []
  const queue = [{ folder: root.folder, depth: 0 }]
  for (const [count, { folder, depth }] of queue.entries()) {
    if (count > MAX_FOLDERS) {
      const note = `Only the first ${MAX_FOLDERS} folders here are looked in.`
      return [
        ...skills,
        { ...root.origin, state: 'failed', name: basename(root.folder), path: root.folder, note },
      ]
    }
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => [])
    const file = depth > 0 && entries.find(({ name }) => name.toLowerCase() === 'skill.md')
    if (file) skills.push(await loadSkill(join(folder, file.name), root))
    if (file || depth === MAX_DEPTH) continue
    const names = entries.flatMap((entry) =>
      entry.isFile() || /^(\.|node_modules$)/.test(entry.name) ? [] : entry.name,
    )
    for (const name of names.sort()) queue.push({ folder: join(folder, name), depth: depth + 1 })
  }
  return skills
}

async function loadSkill(path: string, { origin, checks, bound }: Root): Promise<FoundSkill> {
  const byFolder = slugOf(basename(dirname(path))) || 'skill'
  const failed = (note: string): FoundSkill => ({ ...origin, state: 'failed', name: byFolder, path, note })
  const loaded = (await loadMarkdown(path, checks)) ?? { problem: 'It is gone.' }
  if ('problem' in loaded) return failed(loaded.problem)
  const parsed = parseFrontMatter(loaded.text)
  if ('problem' in parsed) return failed(parsed.problem)
  const { fields, body, bodyLine } = parsed
  const description = fields.get('description') || firstLineOf(body)
  if (description === '') return failed('It is empty.')
  const folder = await folderOf(path, loaded.real)
  if (folder === null) return failed('It was moved while it was read.')
  if (bound && !isWithin(bound, folder))
    return failed(`Its folder is a link to ${folder}, outside the project, so it is not followed.`)
  return {
    ...origin,
    state: 'loaded',
    name: slugOf(fields.get('name') ?? '') || byFolder,
    path,
    folder,
    description: description.slice(0, MAX_DESCRIPTION_CHARS).toWellFormed(),
    body,
    bodyLine,
    argumentHint: fields.get('argument-hint'),
    listed: !/^(true|yes|on)$/i.test(fields.get('disable-model-invocation') ?? ''),
    command: !/^(false|no|off)$/i.test(fields.get('user-invocable') ?? ''),
  }
}

/** The folder becomes readable, so it must hold the very file that was checked: a job can swap a link in between. */
async function folderOf(path: string, real: string): Promise<string | null> {
  try {
    const folder = await realPath(dirname(path))
    return (await realPath(join(folder, basename(path)))) === real ? folder : null
  } catch {
    return null
  }
}
