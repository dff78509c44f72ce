import { z } from 'zod'
import { isDoubt, type QueryView, type ResultTable, type TableValue } from '../../shared/documents.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { ToolResult } from '../../shared/messages.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import { counted } from '../../shared/wording.ts'
import type { Source } from '../documents/content.ts'
import { locate } from '../guardrails/place.ts'
import { runIsolated } from '../isolate/isolate.ts'
import type { ResultLimit } from '../kernel/toolbox.ts'
import { PATH_ALIASES, systemText } from './arguments.ts'
import { attachmentAt, sourceOf } from './attached-file.ts'
import { statExisting } from './missing-file.ts'
import { defineTool } from './tool.ts'

const TIMEOUT_MS = 60_000
const MAX_SQL_CHARS = 20_000

export const query = defineTool({
  name: 'query',
  description: 'Run a SQLite SELECT on a CSV or XLSX file. With no sql, show its tables.',
  kind: 'read',
  schema: z.object({ path: systemText, sql: systemText.optional(), decimal: z.enum(['.', ',']).optional() }),
  aliases: { path: PATH_ALIASES, sql: ['query', 'statement'] },

  async prepare({ path, sql, decimal }, context) {
    if (sql && sql.length > MAX_SQL_CHARS)
      throw new FlotillaError('input', `sql is over the limit of ${MAX_SQL_CHARS} characters.`)
    async function run({ path, name }: Source): Promise<ToolResult> {
      const options = { doing: `The query of ${name}`, signal: context.signal, timeoutMs: TIMEOUT_MS }
      const view = await runIsolated(
        'query-tables',
        { path, name, sql: sql?.trim() || undefined, decimal },
        options,
      )
      return present(view, context)
    }
    const attached = await attachmentAt(path, context)
    if (attached) return { intent: null, act: () => run(sourceOf(attached, context)) }
    const place = await locate(context, path)
    if ((await statExisting(place, context.project)).isDirectory())
      throw new FlotillaError(
        'input',
        `${place.name} is a folder, and query takes one CSV, TSV or XLSX file.`,
      )
    return {
      intent: { access: { kind: 'read', place }, action: `query ${place.name}` },
      act: () => run(place),
    }
  },
})

/** Rows are dropped from the end until the result fits, so that the model and the transcript have the same ones. */
function present(whole: QueryView, { maxChars, maxTokens }: ResultLimit): ToolResult {
  const [first] = whole.tables
  const answered = first?.title === undefined
  const count = Math.max(...whole.tables.map(({ rows }) => rows.length))
  const upTo = (kept: number): QueryView => ({
    tables: whole.tables.map((table) => ({ ...table, rows: table.rows.slice(0, kept) })),
    notes:
      answered && kept < count
        ? [
            `Only the first ${counted(kept, 'row')} fit here. Fewer columns, or OFFSET ${kept}, give the rest.`,
            ...whole.notes,
          ]
        : whole.notes,
  })
  const fits = (text: string): boolean => text.length <= maxChars && estimateTokens(text) <= maxTokens
  let kept = count
  while (kept > 1 && !fits(textOf(upTo(kept)))) kept = Math.floor(kept * 0.9)
  const view = upTo(kept)
  const size = answered ? counted(kept, 'row') : counted(whole.tables.length, 'table')
  const doubted = view.notes.some(isDoubt)
  return { status: 'ok', text: textOf(view), summary: doubted ? `${size}, in doubt` : size, query: view }
}

function textOf({ tables, notes }: QueryView): string {
  const line = (values: TableValue[]): string =>
    values.map((value) => `${value ?? 'NULL'}`.replace(/\s+/g, ' ')).join(' | ')
  const linesOf = ({ title, columns, rows }: ResultTable): string[] =>
    title
      ? [`Table ${title}${rows.length > 0 ? '. It starts:' : '.'}`, ...rows.map(line)]
      : [line(columns), ...(rows.length > 0 ? rows.map(line) : ['No rows.'])]
  return [...tables.flatMap(linesOf), ...notes.map((note) => `[${note}]`)].join('\n')
}
