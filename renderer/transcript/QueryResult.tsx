import './query.css'
import type { ReactNode } from 'react'
import { isDoubt, type QueryView, type ResultTable } from '../../shared/documents.ts'
import { ScrollBox } from '../ui/ScrollBox.tsx'

export function QueryResult({ sql, view }: { sql: unknown; view: QueryView }): ReactNode {
  return (
    <div className="query">
      {typeof sql === 'string' && sql && <pre className="query-sql">{sql}</pre>}
      {view.tables.map((table) => (
        <Table key={table.title ?? ''} table={table} />
      ))}
      {view.notes.length > 0 && (
        <ul className="query-notes">
          {view.notes.map((note) => (
            <li key={note} data-doubt={isDoubt(note) || undefined}>
              {note}
            </li>
          ))}
        </ul>
      )}
    </div>
  )
}

function Table({ table: { title, columns, rows } }: { table: ResultTable }): ReactNode {
  // Rows and columns have no identity but their place.
  const heads = columns.map((name, at) => ({
    name,
    at,
    numeric: rows.some((row) => typeof row[at] === 'number'),
  }))
  return (
    <>
      {title && <p className="query-title">{title}</p>}
      <ScrollBox className="query-table" label={title ? `First rows of ${title}` : 'Result of the query'}>
        <table>
          <thead>
            <tr>
              {heads.map(({ name, at, numeric }) => (
                <th key={at} scope="col" data-numeric={numeric || undefined}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...rows.entries()].map(([place, row]) => (
              <tr key={place}>
                {heads.map(({ at, numeric }) => (
                  <td key={at} data-numeric={numeric || undefined}>
                    {row[at] ?? <span className="query-null">NULL</span>}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {rows.length === 0 && <p className="query-empty">No rows.</p>}
      </ScrollBox>
    </>
  )
}
