/** What a sandboxed command sees of the disk, in terms that both systems' sandboxes can enforce. */
import { stat } from 'node:fs/promises'
import { isWithin, realPath } from '../../workspace/paths.ts'

export type Sight = 'write' | 'read' | 'hidden'

/** A wish for one path. It holds only where the path would otherwise be seen as one of `over`. */
export interface Wish {
  path: string
  sight: Sight
  over: Sight[]
}

export interface Region {
  /** With links resolved. */
  path: string
  sight: Sight
  type: 'folder' | 'file' | 'missing'
}

/** Outer regions come first, and the last one that holds a path decides. What none holds can be read. */
export type View = Region[]

export const writable = (path: string): Wish => ({ path, sight: 'write', over: ['write', 'read', 'hidden'] })
export const hidden = (path: string): Wish => ({ path, sight: 'hidden', over: ['read', 'write'] })
export const shown = (path: string): Wish => ({ path, sight: 'read', over: ['hidden'] })
/** It never reveals anything, so it is safe for a path that a command may have turned into a link. */
export const locked = (path: string): Wish => ({ path, sight: 'read', over: ['write'] })

export function sightOf(view: View, path: string): Sight {
  return view.findLast((region) => isWithin(region.path, path))?.sight ?? 'read'
}

/** Of two wishes for one path, the later one wins. */
export async function viewOf(wishes: Wish[]): Promise<View> {
  const found = await Promise.all(wishes.map((wish) => find(wish).catch(() => null)))
  const view: View = []
  const outerFirst = found.filter((wish) => wish !== null).sort((a, b) => a.path.length - b.path.length)
  for (const { over, ...region } of outerFirst)
    if (over.includes(sightOf(view, region.path))) view.push(region)
  return view
}

async function find(wish: Wish): Promise<Wish & Region> {
  const path = await realPath(wish.path)
  const stats = await stat(path).catch(() => null)
  return { ...wish, path, type: stats === null ? 'missing' : stats.isDirectory() ? 'folder' : 'file' }
}

/** The writable folders above a region. Renaming one would leave the region's path open to a command. */
export function foldersAbove(view: View, { path }: Region): string[] {
  const parts = path.split('/')
  return parts
    .slice(2)
    .map((_, index) => parts.slice(0, index + 2).join('/'))
    .filter((folder) => sightOf(view, folder) === 'write')
}
