/** `AGENTS.md`, else `CLAUDE.md`: the user's own, then that of each folder down to the project. */
import { basename, join } from 'node:path'
import { type Checks, type Found, loadMarkdown, projectChecks, userCheck } from './markdown-file.ts'
import { levelsOf, type Places } from './places.ts'

const NAMES = ['AGENTS.md', 'CLAUDE.md', join('.claude', 'CLAUDE.md')]

export type InstructionFile = { path: string; scope: 'user' | 'project' } & (
  | { state: 'loaded'; text: string; real: string }
  | { state: 'off' | 'failed'; note: string }
)

type Candidate = [path: string, checks: Checks]

/** The most general comes first, so that the project's own has the last word. */
export async function loadInstructions(places: Places): Promise<InstructionFile[]> {
  const [levels, checksWithin] = await Promise.all([levelsOf(places), projectChecks(places)])
  const found = await Promise.all([
    firstOf([[join(places.dataDir, 'AGENTS.md'), { place: userCheck }]], 'user'),
    ...levels.map(({ copies, near }) => {
      const candidates = NAMES.flatMap((name) =>
        copies.map(({ folder, bound }): Candidate => {
          const place = (file: Found) => (near ? null : strangers(file)) ?? checksWithin(bound)(file)
          return [join(folder, name), { place }]
        }),
      )
      // Above the repository, `.claude` is another program's own folder in the home folder.
      return firstOf(near ? candidates : candidates.slice(0, 2), 'project')
    }),
  ])
  const given = new Set<string>()
  return found.flat().filter((file) => {
    if (file.state !== 'loaded') return true
    return !given.has(file.real) && given.add(file.real)
  })
}

/** Anyone can write in a shared folder such as /tmp. */
function strangers({ stats: { uid } }: Found): string | null {
  return uid === 0 || uid === (process.getuid?.() ?? uid) ? null : 'It belongs to another user.'
}

async function firstOf(candidates: Candidate[], scope: InstructionFile['scope']): Promise<InstructionFile[]> {
  const files: InstructionFile[] = []
  for (const [path, checks] of candidates) {
    const loaded = await loadMarkdown(path, checks)
    if (loaded === null || files.some((file) => basename(file.path) === basename(path))) continue
    const taken = files.find(({ state }) => state === 'loaded')
    if (taken) files.push({ path, scope, state: 'off', note: `${basename(taken.path)} takes its place.` })
    else if ('problem' in loaded) files.push({ path, scope, state: 'failed', note: loaded.problem })
    else if (loaded.text.trim() === '') files.push({ path, scope, state: 'off', note: 'It is empty.' })
    else files.push({ path, scope, state: 'loaded', ...loaded })
  }
  return files
}
