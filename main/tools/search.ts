import { basename } from 'node:path'
import { z } from 'zod'
import { ATTACHMENT_PREFIX } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { ToolResult } from '../../shared/messages.ts'
import { counted } from '../../shared/wording.ts'
import type { Source } from '../documents/content.ts'
import { DOCUMENT_EXTENSIONS, formatOfName, isDocumentFile } from '../documents/recognise.ts'
import { locate, type Place } from '../guardrails/place.ts'
import type { ResultLimit } from '../kernel/toolbox.ts'
import { Excerpt, oneLine } from '../workspace/excerpt.ts'
import { realPath, shownPath } from '../workspace/paths.ts'
import { findMatches, listFiles, matchesGlob, type Pattern, PatternError } from '../workspace/ripgrep.ts'
import { isSecret } from '../workspace/secrets.ts'
import { PATH_ALIASES, systemText } from './arguments.ts'
import { attachedDocuments, attachmentAt, isChat, sourceOf } from './attached-file.ts'
import { statExisting } from './missing-file.ts'
import { DocumentSearch } from './search-documents.ts'
import { defineTool, type ToolContext } from './tool.ts'

type Lines = AsyncIterable<string> | Iterable<string>

/** Where a search looks, less what it may not see. */
interface Scope {
  files(signal: AbortSignal): Lines
  /** The matches in text files. */
  lines(pattern: Pattern, signal: AbortSignal): Lines
  documents(signal: AbortSignal): Promise<Source[]>
}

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

  async prepare({ pattern, path, glob }, context) {
    const attachments = attachedDocuments(context).filter(
      ({ name }) => !glob || matchesGlob(name.slice(ATTACHMENT_PREFIX.length), glob),
    )
    const everywhere = path === undefined || path === '.'
    const attached = everywhere ? null : await attachmentAt(path, context)
    if (attached || isChat(context)) {
      const sources = attached ? [sourceOf(attached, context)] : attachments
      const scope: Scope = {
        files: () => sources.map(({ name }) => name),
        lines: () => [],
        documents: async () => sources,
      }
      return { intent: null, act: () => run(scope, pattern, context) }
    }

    const place = await locate(context, path ?? '.')
    const scope = await scopeOf(place, glob, everywhere ? attachments : [], context)
    const action = pattern
      ? `search ${place.name} for ${oneLine(pattern)}`
      : `list the files in ${place.name}`
    return { intent: { access: { kind: 'read', place }, action }, act: () => run(scope, pattern, context) }
  },
})

async function scopeOf(
  place: Place,
  glob: string | undefined,
  attached: Source[],
  context: ToolContext,
): Promise<Scope> {
  const project = await realPath(context.project)
  const isFolder = (await statExisting(place, project)).isDirectory()
  const root = place.path
  const inGlob = (file: string): boolean =>
    !glob || !isFolder || [root, project].some((base) => matchesGlob(shownPath(base, file), glob))
  const shown = (file: string): boolean => inGlob(file) && !context.guard.hides(file, place)
  // An approval covers secrets only if it said so. Even that one of them matched would tell something.
  const searched = (file: string): boolean =>
    shown(file) && (place.secret || context.mode() === 'unrestricted' || !isSecret(root, file))

  return {
    async *files(signal) {
      for await (const file of isFolder ? listFiles(root, signal) : [root])
        if (shown(file)) yield shownPath(project, file)
    },
    async *lines(pattern, signal) {
      if (!isFolder && (await isDocumentFile(place))) return
      // A PDF's own syntax can pass for text.
      for await (const match of findMatches({ ...pattern, root, isFolder }, signal))
        if (searched(match.path) && formatOfName(match.path) === null)
          yield `${shownPath(project, match.path)}:${match.line}:${match.text}`
    },
    async documents(signal) {
      const found: Source[] = []
      for await (const path of isFolder ? listFiles(root, signal, DOCUMENT_EXTENSIONS) : [root]) {
        const source = { path, name: shownPath(project, path) }
        // Office keeps a lock file of this name beside each open document.
        if (!searched(path) || basename(path).startsWith('~$')) continue
        // One that cannot be opened is taken, so that the result names it.
        if (await isDocumentFile(source).catch(() => true)) found.push(source)
      }
      return [...attached, ...found]
    },
  }
}

async function run(scope: Scope, pattern: string | undefined, context: ToolContext): Promise<ToolResult> {
  const { signal, output } = context
  if (!pattern) return present(await collect(scope.files, signal), 'files', [], context)
  if (pattern.includes('\n'))
    throw new FlotillaError('input', 'pattern has a line break, and search matches single lines.')

  async function find(wanted: Pattern, notes: string[]): Promise<ToolResult> {
    const documents = new DocumentSearch()
    const found = await collect(async function* (stop) {
      yield* scope.lines(wanted, stop)
      yield* documents.matches(await scope.documents(stop), wanted, { signal: stop, output })
    }, signal)
    return present(found, 'matches', [...notes, ...documents.notes], context)
  }
  try {
    return await find({ pattern, literal: false }, [])
  } catch (error) {
    if (!(error instanceof PatternError)) throw error
    const note = 'pattern is not a valid one-line regex, so it was taken as plain text.'
    return find({ pattern, literal: true }, [note])
  }
}

async function collect(source: (signal: AbortSignal) => Lines, signal: AbortSignal): Promise<Found> {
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

function present(found: Found, kind: 'files' | 'matches', notes: string[], limit: ResultLimit): ToolResult {
  const { lines, cutShort } = found
  const footer = [...notes, cutShort].map((fact) => (fact ? `\n[${fact}]` : '')).join('')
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
