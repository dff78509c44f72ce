import './palette.css'
import { Command } from 'cmdk'
import { Search } from 'lucide-react'
import { Dialog } from 'radix-ui'
import { Fragment, type ReactNode, useRef, useState } from 'react'
import { MAX_QUERY_CHARS } from '../../shared/commands.ts'
import { availableCommands, type CommandId, runCommand } from '../commands/commands.ts'
import { openSession, showDialog } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Spinner } from '../ui/Spinner.tsx'
import { useReturnFocus } from '../ui/use-return-focus.ts'
import { ResultView } from './ResultView.tsx'
import { type Result, resultsFor } from './results.ts'
import { useHits } from './use-hits.ts'

/** The palette itself, and the command whose choices are listed one by one. */
const UNLISTED: CommandId[] = ['palette', 'mode']

export function Palette({ withCommands }: { withCommands: boolean }): ReactNode {
  // Fixed on opening, so that no result moves between the look and the Enter.
  const [{ open, rows, commands, firstQuery }] = useState(() => {
    const { app, open, paletteQuery } = useStore.getState()
    const commands = withCommands ? availableCommands(open).filter(({ id }) => !UNLISTED.includes(id)) : []
    return { open, rows: app?.rows ?? [], commands, firstQuery: paletteQuery.slice(0, MAX_QUERY_CHARS) }
  })
  const [query, setQuery] = useState(firstQuery)
  const { hits, pending, error } = useHits(query)
  const results = resultsFor(query, commands, rows, hits)
  const input = useRef<HTMLInputElement>(null)
  const chosen = useRef<Result | null>(null)
  const returnFocus = useReturnFocus()

  /** The choice takes effect only now, so that the closing dialog cannot take the focus from what it opens. */
  function onClosed(): void {
    returnFocus()
    const result = chosen.current
    if (result?.section === 'Commands') runCommand(result.command.id, open)
    else if (result) openSession(result.row.id, result.section === 'Messages' ? result.hit.key : undefined)
  }

  function choose(result: Result): void {
    chosen.current = result
    showDialog(null)
  }

  const title = withCommands ? 'Command palette' : 'Search all sessions'
  return (
    <Dialog.Root open onOpenChange={() => showDialog(null)}>
      <Dialog.Portal>
        <div className="scrim" />
        <Dialog.Content
          className="dialog palette"
          aria-describedby={undefined}
          onOpenAutoFocus={(event) => {
            event.preventDefault()
            input.current?.focus()
          }}
          onCloseAutoFocus={onClosed}
        >
          <Dialog.Title className="spoken">{title}</Dialog.Title>
          <Command label={title} shouldFilter={false} vimBindings={false} loop>
            <div className="palette-head row">
              {pending ? <Spinner /> : <Search size={14} />}
              <Command.Input
                ref={input}
                className="grow"
                placeholder={
                  withCommands
                    ? 'Run a command, or find a session or a message…'
                    : 'Search titles and messages…'
                }
                maxLength={MAX_QUERY_CHARS}
                value={query}
                onValueChange={setQuery}
              />
            </div>
            <Command.List label="Results" aria-busy={pending}>
              {results.map((result, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: cmdk loses its selection when the selected item is replaced
                <Fragment key={index}>
                  {result.section !== results[index - 1]?.section && (
                    <div className="palette-section" aria-hidden>
                      {result.section}
                    </div>
                  )}
                  <Command.Item className="menu-item" value={`${index}`} onSelect={() => choose(result)}>
                    <ResultView result={result} />
                  </Command.Item>
                </Fragment>
              ))}
            </Command.List>
            <div className="palette-note" aria-live="polite">
              <ErrorText error={error} />
              {results.length === 0 && !error && emptyText(query, pending)}
            </div>
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  )
}

function emptyText(query: string, pending: boolean): string {
  if (query.trim() === '') return 'Type words, or a phrase in double quotes.'
  return pending ? 'Searching…' : 'Nothing matches. Try fewer or shorter words.'
}
