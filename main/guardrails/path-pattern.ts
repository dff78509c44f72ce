/** A rule's `path`, made ready to be tried on the places of one project. */
import { lstat } from 'node:fs/promises'
import { isAbsolute, join, relative, sep } from 'node:path'
import picomatch from 'picomatch'
import { absolutePath, isWithin, realPath, shownPath } from '../workspace/paths.ts'

export interface PathPattern {
  /** A folder that matches brings all that is in it. */
  matches(path: string): boolean
  /** Whether the folder is known to hold something that matches. */
  liesIn(folder: string): boolean
}

/** A `wide` pattern ignores letter case, and follows the links in its own folders. */
export async function pathPattern(glob: string, folder: string, wide: boolean): Promise<PathPattern> {
  const project = await realPath(folder)
  const fold = (text: string): string => (wide ? text.normalize().toLowerCase() : text)
  // Brackets and parentheses are as likely to be a folder's real name, as in app/[id].
  const matcher = (pattern: string): ((path: string) => boolean) => {
    const isMatch = picomatch([pattern, `${pattern}/**`], { dot: true, nonegate: true, windows: false })
    return (path) => isMatch(path) || `${path}/`.startsWith(`${pattern.replace(/\/\*\*$/, '')}/`)
  }
  const pattern = glob.replaceAll('\\', '/').replace(/(.)\/+$/, '$1')
  const anywhere = !pattern.includes('/') && !/^(~|\.\.?)$/.test(pattern)
  const parts = (anywhere ? `**/${pattern}` : pattern).split('/')
  const fixed = parts.findIndex((part) => /[*?[{(]/.test(part))
  const head = (fixed < 0 ? parts : parts.slice(0, fixed)).join('/') || (isAbsolute(pattern) ? '/' : '.')
  const isMatch = fixed < 0 ? () => true : matcher(fold(parts.slice(fixed).join('/')))
  const written = absolutePath(project, head)
  const real = await realPath(written).catch(() => written)
  const bases = wide || !isWithin(project, written) ? [written, real] : [written]
  const known = anywhere ? absolutePath(project, pattern) : real
  const exists = (await lstat(known).catch(() => null)) !== null
  return {
    matches(path) {
      if (wide && anywhere && !isWithin(project, path))
        return isMatch(fold(path.split(sep).slice(1).join('/')))
      return bases.some((base) => {
        if (!isWithin(fold(base), fold(path))) return false
        const rest = shownPath(fold(base), fold(path))
        return rest === '.' ? fixed < 0 || parts.slice(fixed).join() === '**' : isMatch(rest)
      })
    },
    liesIn: (above) => exists && isWithin(fold(above), fold(known)),
  }
}

/** A wide pattern for a worktree. It holds for a file there and for the user's own, whichever of them it names. */
export async function twinPattern(glob: string, worktree: string, origin: string): Promise<PathPattern> {
  const [from, to] = await Promise.all([realPath(worktree), realPath(origin)])
  const [here, there] = await Promise.all([pathPattern(glob, from, true), pathPattern(glob, to, true)])
  const twinOf = (path: string): string => (isWithin(from, path) ? join(to, relative(from, path)) : path)
  return {
    matches: (path) => here.matches(path) || there.matches(twinOf(path)),
    liesIn: (folder) => here.liesIn(folder) || there.liesIn(twinOf(folder)),
  }
}
