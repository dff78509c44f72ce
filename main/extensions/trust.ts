/** Whether a project's own hooks, bundles and MCP servers may run. Decisions lie in the data folder, out of an agent's reach. */
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { z } from 'zod'
import { messageOf } from '../../shared/errors.ts'
import type { Site, TrustState } from '../../shared/trust.ts'
import { sha256 } from '../base/bytes.ts'
import { writeAtomic } from '../workspace/atomic-write.ts'
import { isWithin, shownPath } from '../workspace/paths.ts'
import { type Hashes, hashFile, hashFiles, hashOfAll, readHashed } from './hashes.ts'
import { namedFiles } from './named-files.ts'

/** The hash covers these, and the files that their commands name. The whole folder counts, since a script can load its neighbours. */
const OWN_PATHS = ['.flotilla', '.mcp.json', '.cursor/mcp.json']
/** The files that make something run. */
const RUNS = /^(\.flotilla\/(hooks\.ya?ml|mcp\.json|bundles\/[^/]+\/bundle\.ya?ml)|\.(cursor\/)?mcp\.json)$/i
const MAX_NAMED = 200
const MAX_NAMED_BYTES = 5_000_000

const decisionSchema = z.object({
  /** Where the files were read: the project, or a worktree of it. */
  root: z.string(),
  hash: z.string(),
  files: z.array(z.tuple([z.string(), z.string()])),
  /** It had rules or required hooks, which must not lapse unnoticed. */
  guards: z.boolean(),
})
const recordSchema = z.object({ project: z.string(), decisions: z.array(decisionSchema) })

type Decision = z.infer<typeof decisionSchema>

export interface Trust {
  state: TrustState
  /** The folder that the files are in. A worktree with none of its own, as when git ignores them, has the project's. */
  root: string
  /** Whose decision it is: the worktree's, if any of the files is in it. */
  owner: string
  hash: string
  /** By path from `root`, such as `.flotilla/mcp.json`. */
  files: Hashes
  /** Why the files cannot be hashed, and so not trusted. */
  problem: string | null
  /** What was trusted before, when the state is `changed`. */
  earlier: Decision | null
  /** The bytes that were hashed, or null. Whatever is to run is read through this, and only if `state` is `trusted`. */
  read(path: string): Buffer | null
}

/** Looks at the disk as it is now, so call it before each start of something. It never throws. */
export function trustOf(dataDir: string, { project, folder }: Site): Trust {
  const root = OWN_PATHS.some((path) => existsSync(join(folder, path))) ? folder : project
  let files: Hashes = new Map()
  /** The folder of each file that a command names. */
  const bases = new Map<string, string>()
  const read = (path: string): Buffer | null => readHashed(bases.get(path) ?? root, files, path)
  let problem: string | null = null
  try {
    files = hashFiles(root, OWN_PATHS)
    const named = namedFiles({ folder: root, paths: [...files.keys()], read }, { project, folder })
    if (named.length > MAX_NAMED) throw new Error("The project's commands name more than 200 files.")
    for (const file of named) {
      const hash = hashFile(file, statSync(file), MAX_NAMED_BYTES)
      // A worktree's file goes by the same path as the project's, so that equal copies share a decision.
      const base = isWithin(folder, file) ? folder : project
      const path = shownPath(base, file)
      if (files.get(path) === hash) continue
      const key = files.has(path) ? relative(root, file) : path
      bases.set(key, key === path ? base : root)
      files.set(key, hash)
    }
  } catch (error) {
    problem = messageOf(error)
  }
  const hash = hashOfAll(files)
  const owner = [...bases].some(([path, base]) => isWithin(folder, join(base, path))) ? folder : root
  const found = { root, owner, hash, files, problem, read }
  const decisions = recordAt(fileOf(dataDir, project))?.decisions ?? []
  const runs = problem !== null || files.keys().some((path) => RUNS.test(path))
  const own = decisions.find((each) => each.root === real(owner))
  // The project's own copy answers only to its own decision. A worktree's may match any.
  const matches = (owner === project && own ? [own] : decisions).some((each) => each.hash === hash)
  if (problem === null && matches) return { ...found, state: 'trusted', earlier: null }
  const earlier = own ?? decisions.find((each) => each.root === real(project)) ?? decisions.at(-1) ?? null
  if (earlier && (runs || earlier.guards)) return { ...found, state: 'changed', earlier }
  return { ...found, state: runs ? 'untrusted' : 'none', earlier: null }
}

export async function recordTrust(
  dataDir: string,
  project: string,
  trust: Trust,
  guards: boolean,
): Promise<void> {
  const file = fileOf(dataDir, project)
  const root = real(trust.owner)
  const others = recordAt(file)?.decisions.filter((each) => each.root !== root && existsSync(each.root)) ?? []
  const decisions = [...others, { root, hash: trust.hash, files: [...trust.files], guards }]
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
  await writeAtomic(file, Buffer.from(JSON.stringify({ project: real(project), decisions })))
}

/** For the project and all its worktrees. */
export function revokeTrust(dataDir: string, project: string): Promise<void> {
  return rm(fileOf(dataDir, project), { force: true })
}

export function trustedProjects(dataDir: string): string[] {
  const folder = join(dataDir, 'trust')
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : []
  return names.flatMap((name) => recordAt(join(folder, name))?.project ?? []).sort()
}

/** A file a project, so that the command line can decide while the app runs. */
function fileOf(dataDir: string, project: string): string {
  return join(dataDir, 'trust', `${sha256(real(project))}.json`)
}

function recordAt(file: string): z.infer<typeof recordSchema> | null {
  try {
    return existsSync(file) ? recordSchema.parse(JSON.parse(readFileSync(file, 'utf8'))) : null
  } catch {
    return null
  }
}

function real(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return path
  }
}
