/** Trees and commits, made and compared without any checkout. */
import { type GitOptions, git, gitList, runGit } from '../git.ts'

/** A file in a tree. */
export interface Entry {
  mode: string
  id: string
}

export interface Change {
  path: string
  /** Null where the tree has no such file. */
  from: Entry | null
  to: Entry | null
}

export const EXECUTABLE_MODE = '100755'

const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: 'Flotilla',
  GIT_AUTHOR_EMAIL: 'flotilla@localhost',
  GIT_COMMITTER_NAME: 'Flotilla',
  GIT_COMMITTER_EMAIL: 'flotilla@localhost',
}

export async function resolveName(at: GitOptions, name: string): Promise<string | null> {
  return (await git(['rev-parse', '--quiet', '--verify', name], { ...at, ok: [0, 1] })) || null
}

export function treeOf(at: GitOptions, commit: string): Promise<string> {
  return git(['rev-parse', `${commit}^{tree}`], at)
}

/** A branch that an agent has turned into a link to another is replaced, not followed. */
export async function setRef(at: GitOptions, ref: string, id: string | null): Promise<void> {
  await git(['update-ref', '--no-deref', ...(id === null ? ['-d', ref] : [ref, id])], at)
}

/** A commit in Flotilla's own name. */
export function ownCommit(at: GitOptions, tree: string, parents: string[], message: string): Promise<string> {
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])]
  return git(args, { ...at, env: { ...at.env, ...OWN_IDENTITY }, input: `${message}\n` })
}

/** A rename comes as a deletion and an addition. */
export async function diffTrees(at: GitOptions, from: string, to: string): Promise<Change[]> {
  if (from === to) return []
  const fields = await gitList(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules', from, to], at)
  const entry = (mode = '', id = ''): Entry | null => (mode === '000000' ? null : { mode, id })
  return fields.flatMap((path, index) => {
    if (index % 2 === 0) return []
    const [fromMode, toMode, fromId, toId] = fields[index - 1]?.slice(1).split(' ') ?? []
    return { path, from: entry(fromMode, fromId), to: entry(toMode, toId) }
  })
}

/** `tree` with these files set or, for null, removed. `at` names a spare index. */
export async function editTree(
  at: GitOptions,
  tree: string,
  files: [string, Entry | null][],
): Promise<string> {
  if (files.length === 0) return tree
  const lines = files.map(
    ([path, entry]) => `${entry?.mode ?? 0} ${entry?.id ?? '0'.repeat(tree.length)}\t${path}\0`,
  )
  await git(['read-tree', tree], at)
  await git(['update-index', '-z', '--index-info'], { ...at, input: lines.join('') })
  return git(['write-tree'], at)
}

export interface Merge {
  /** It holds markers where there are conflicts. */
  tree: string
  clean: boolean
  conflicts: string[]
}

/** A three-way merge of trees. The markers name the sides `LABEL/session` and `LABEL/project`. */
export async function mergeTrees(
  at: GitOptions,
  trees: { base: string; session: string; project: string },
  label: string,
): Promise<Merge> {
  const sides = ['session', 'project'] as const
  const base = await ownCommit(at, trees.base, [], 'base')
  try {
    for (const side of sides)
      await setRef(at, `refs/${label}/${side}`, await ownCommit(at, trees[side], [base], side))
    const { status, stdout } = await runGit(
      [
        'merge-tree',
        '--write-tree',
        '-z',
        '--name-only',
        '--no-messages',
        ...sides.map((side) => `${label}/${side}`),
      ],
      {
        ...at,
        ok: [0, 1],
        config: { ...at.config, 'merge.conflictStyle': 'merge', 'merge.directoryRenames': 'false' },
      },
    )
    const [tree = '', ...conflicts] = stdout.toString().split('\0').filter(Boolean)
    return { tree, clean: status === 0, conflicts }
  } finally {
    for (const side of sides) await setRef(at, `refs/${label}/${side}`, null)
  }
}
