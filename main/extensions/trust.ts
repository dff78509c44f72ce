/** Whether a project's own hooks, bundles and MCP servers may run. Decisions lie in the data folder, out of an agent's reach. */
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { messageOf } from '../../shared/errors.ts'
import type { Site, TrustState } from '../../shared/trust.ts'
import { writeAtomic } from '../workspace/atomic-write.ts'
import { type Hashes, hashFiles, hashOfAll, readHashed, sha256 } from './hashes.ts'

/** All that the hash covers. The whole folder counts, since a script can load its neighbours. */
const OWN_PATHS = ['.flotilla', '.mcp.json', '.cursor/mcp.json']
/** The files that make something run. */
const RUNS = /^(\.flotilla\/(hooks\.ya?ml|mcp\.json|bundles\/[^/]+\/bundle\.ya?ml)|\.(cursor\/)?mcp\.json)$/i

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
  let problem: string | null = null
  try {
    files = hashFiles(root, OWN_PATHS)
  } catch (error) {
    problem = messageOf(error)
  }
  const hash = hashOfAll(files)
  const found = { root, hash, files, problem, read: (path: string) => readHashed(root, files, path) }
  const decisions = recordAt(fileOf(dataDir, project))?.decisions ?? []
  const runs = problem !== null || files.keys().some((path) => RUNS.test(path))
  const own = decisions.find((each) => each.root === real(root))
  // The project's own copy answers only to its own decision. A worktree's may match any.
  const matches = (root === project && own ? [own] : decisions).some((each) => each.hash === hash)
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
  const root = real(trust.root)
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
