import { z } from 'zod'
import { FlotillaError } from '../../shared/errors.ts'
import type { ToolResult } from '../../shared/messages.ts'
import { locate } from '../guardrails/place.ts'
import type { ResultLimit } from '../kernel/toolbox.ts'
import { Excerpt } from '../workspace/excerpt.ts'
import { realPath, shownPath } from '../workspace/paths.ts'
import { findMatches, listFiles, matchesGlob, PatternError } from '../workspace/ripgrep.ts'
import { isSecret } from '../workspace/secrets.ts'
import { PATH_ALIASES, systemText } from './arguments.ts'
import { statExisting } from './missing-file.ts'
import { defineTool } from './tool.ts'
import { counted, oneLine } from './wording.ts'

interface Found {
  lines: string[]
  /** Why the lines may not be all that there are. */
  cutShort: string | null
}

const MAX_RESULTS = 2000
const TIMEOUT_SECS = 30

export const search = defineTool({
  name: 'search',
  description: 'Find lines that match a regex, or list files if no pattern is given.',
  kind: 'read',
  schema: z.object({
    pattern: systemText.optional(),
    path: systemText.optional(),
    glob: systemText.optional().describe('Such as *.ts'),
  }),
  aliases: {
    pattern: ['query', 'regex'],
    path: [...PATH_ALIASES, 'dir', 'directory', 'folder'],
    glob: ['include', 'file_pattern'],
  },

  async prepare({ pattern, path = '.', glob }, context) {
    const place = await locate(context, path)
    const project = await realPath(context.project)
    const isFolder = (await statExisting(place, project)).isDirectory()
    const root = place.path
    const inGlob = (file: string): boolean =>
      !glob || !isFolder || [root, project].some((base) => matchesGlob(shownPath(base, file), glob))
    // An approval covers secrets only if it said so. Even that one of them matched would tell something.
    const searched = (file: string): boolean =>
      place.secret || context.mode() === 'unrestricted' || !isSecret(root, file)
    const shown = (file: string): boolean => !context.guard.hides(file, place)

    async function* files(signal: AbortSignal): AsyncGenerator<string> {
      for await (const file of isFolder ? listFiles(root, signal) : [root])
        if (inGlob(file) && shown(file)) yield shownPath(project, file)
    }

    async function* matches(text: string, literal: boolean, signal: AbortSignal): AsyncGenerator<string> {
      for await (const match of findMatches({ pattern: text, literal, root, isFolder }, signal))
        if (inGlob(match.path) && searched(match.path) && shown(match.path))
          yield `${shownPath(project, match.path)}:${match.line}:${match.text}`
    }

    async function act(): Promise<ToolResult> {
      const { signal } = context
      if (!pattern) return present(await collect(files, signal), 'files', null, context)
      if (pattern.includes('\n'))
        throw new FlotillaError('input', 'pattern has a line break, and search matches single lines.')
      try {
        return present(
          await collect((stop) => matches(pattern, false, stop), signal),
          'matches',
          null,
          context,
        )
      } catch (error) {
        if (!(error instanceof PatternError)) throw error
        const note = 'pattern is not a valid one-line regex, so it was taken as plain text.'
        return present(
          await collect((stop) => matches(pattern, true, stop), signal),
          'matches',
          note,
          context,
        )
      }
    }

    const action = pattern
      ? `search ${place.name} for ${oneLine(pattern)}`
      : `list the files in ${place.name}`
    return { intent: { access: { kind: 'read', place }, action }, act }
  },
})

async function collect(
  source: (signal: AbortSignal) => AsyncIterable<string>,
  signal: AbortSignal,
): Promise<Found> {
  const lines: string[] = []
  const timeout = AbortSignal.timeout(TIMEOUT_SECS * 1000)
  try {
    for await (const line of source(AbortSignal.any([signal, timeout]))) {
      if (lines.length === MAX_RESULTS)
        return { lines, cutShort: `The search stopped at ${MAX_RESULTS} results.` }
      lines.push(line)
    }
  } catch (error) {
    if (!timeout.aborted || signal.aborted) throw error
    return { lines, cutShort: `The search stopped unfinished after ${TIMEOUT_SECS} s.` }
  }
  return { lines, cutShort: null }
}

function present(
  found: Found,
  kind: 'files' | 'matches',
  note: string | null,
  limit: ResultLimit,
): ToolResult {
  const { lines, cutShort } = found
  const footer = [note, cutShort].map((fact) => (fact ? `\n[${fact}]` : '')).join('')
  if (lines.length === 0) {
    const skipped =
      kind === 'files'
        ? 'Ignored files are not listed.'
        : 'Ignored, binary and secret files are not searched.'
    return { status: 'ok', text: `No ${kind}. ${skipped}${footer}`, summary: `no ${kind}` }
  }
  const excerpt = new Excerpt(limit.maxChars).add(lines.join('\n'))
  const body = excerpt.clip(
    excerpt.room(limit) - footer.length,
    (gap) =>
      `[Clipped: ${gap.lastLine - gap.firstLine + 1} of ${lines.length} ${kind} are left out. A narrower pattern, path or glob shows them.]`,
    0.8,
  )
  const count = counted(lines.length, kind === 'files' ? 'file' : 'match', kind)
  return { status: 'ok', text: body + footer, summary: cutShort ? `at least ${count}` : count }
}
