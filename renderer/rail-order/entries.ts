/** Lays the sessions out as the flat list that the rail draws. */
import { type Mark, type SessionRow, strongestMark } from '../../shared/rail.ts'
import { projectNames } from '../ui/paths.ts'
import { GROUPS, type Group, groupOf, type Tree, treesOf } from './trees.ts'

interface Fold {
  folded: boolean
  /** How many sessions stand directly inside. */
  count: number
  /** The strongest mark among the rows that the fold hides, unless they are all at rest. */
  sign: Mark | null
}

export type RailEntry = { key: string; fold: Fold | null } & (
  | { kind: 'group'; label: Group; count: number }
  | { kind: 'project'; project: string | null; name: string }
  /** `projectName` is set where neither a project heading nor a parent stands above the row. */
  | { kind: 'session'; row: SessionRow; depth: number; projectName: string | null; twoLines: boolean }
)

export interface RailView {
  /** The keys of the entries whose fold is not as it is by default. */
  toggled: ReadonlySet<string>
  /** No fold hides the open session. */
  open: string | null
  /** The rows as they were when the layout was frozen. Marks stay live, but move nothing. */
  held?: ReadonlyMap<string, SessionRow>
}

/** Stands for a project, and is no absolute path. */
const API = 'Local API'

const collator = new Intl.Collator('en', { numeric: true })

interface Arrangement {
  /** What it was made from. */
  inputs: unknown[]
  names: ReadonlyMap<string, string>
  /** The projects' paths, by name. */
  order: string[]
  byGroup: Map<Group, Tree[]>
}

/** Opening a session or a fold changes none of it, and it takes a pass over every session. */
let last: Arrangement | null = null

function arrange(rows: readonly SessionRow[], { held, open }: RailView): Arrangement {
  const newcomer = held && !held.has(open ?? '') ? open : null
  const inputs = [rows, held, newcomer]
  if (last?.inputs.every((input, index) => input === inputs[index])) return last
  const trees = treesOf(held ? rows.filter(({ id }) => held.has(id) || id === newcomer) : rows)
  const names = projectNames(trees.flatMap(({ row }) => row.project ?? []))
  const order = [...names]
    .sort(
      ([pathA, nameA], [pathB, nameB]) => collator.compare(nameA, nameB) || collator.compare(pathA, pathB),
    )
    .map(([path]) => path)
  const byGroup = Map.groupBy(trees, (tree) => groupOf(tree, (row) => (held?.get(row.id) ?? row).mark))
  last = { inputs, names, order, byGroup }
  return last
}

/** Projects go by name and their sessions by age, so that activity never moves a row within its group. */
export function railEntries(rows: readonly SessionRow[], view: RailView): RailEntry[] {
  const { open } = view
  const { names, order, byGroup } = arrange(rows, view)

  return GROUPS.flatMap((label): RailEntry[] => {
    const members = byGroup.get(label)
    if (!members) return []
    const key = `group:${label}`
    const foldable = label === 'Asleep' || label === 'Archived'
    const { fold, shown } = folding(members, foldable && !view.toggled.has(key), (tree) => holds(tree, open))
    const byProject = Map.groupBy(shown.toSorted(pinnedFirst), ({ row }) => (row.api ? API : row.project))
    const inside = [...order, null, API].flatMap((project) => {
      const own = byProject.get(project) ?? []
      const name = project === null ? null : (names.get(project) ?? project)
      return label === 'Needs you' || fold.folded
        ? own.flatMap((tree) => treeEntries(tree, 0, name ?? 'Chat', view))
        : projectEntries(label, project, name ?? 'Chats', own, view)
    })
    return [{ key, kind: 'group', label, count: members.length, fold: foldable ? fold : null }, ...inside]
  })
}

function projectEntries(
  group: Group,
  project: string | null,
  name: string,
  trees: Tree[],
  view: RailView,
): RailEntry[] {
  if (trees.length === 0) return []
  const key = `project:${group}:${project ?? ''}`
  const { fold, shown } = folding(
    trees,
    view.toggled.has(key),
    (tree) => tree.row.pinned || holds(tree, view.open),
  )
  return [
    { key, kind: 'project', project, name, fold },
    ...shown.flatMap((tree) => treeEntries(tree, 1, null, view)),
  ]
}

function treeEntries(
  { row, children }: Tree,
  depth: number,
  projectName: string | null,
  view: RailView,
): RailEntry[] {
  const { fold, shown } = folding(children, view.toggled.has(row.id), (tree) => holds(tree, view.open))
  const twoLines = (view.held?.get(row.id) ?? row).detail !== null
  return [
    {
      key: row.id,
      kind: 'session',
      row,
      depth,
      projectName,
      twoLines,
      fold: children.length > 0 ? fold : null,
    },
    ...shown.flatMap((child) => treeEntries(child, depth + 1, null, view)),
  ]
}

function folding(
  trees: Tree[],
  folded: boolean,
  stays: (tree: Tree) => boolean,
): { fold: Fold; shown: Tree[] } {
  const { shown = [], hidden = [] } = Object.groupBy(trees, (tree) =>
    folded && !stays(tree) ? 'hidden' : 'shown',
  )
  const mark = strongestMark(hidden.flatMap(({ members }) => members.map((row) => row.mark)))
  return {
    fold: { folded, count: trees.length, sign: mark === 'idle' || mark === 'asleep' ? null : mark },
    shown,
  }
}

function holds({ members }: Tree, session: string | null): boolean {
  return members.some(({ id }) => id === session)
}

function pinnedFirst(a: Tree, b: Tree): number {
  return Number(b.row.pinned) - Number(a.row.pinned)
}
