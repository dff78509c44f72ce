import { ChevronRight, Ellipsis, Pin } from 'lucide-react'
import type { CSSProperties, MouseEvent, ReactNode } from 'react'
import { formatNumber } from '../../shared/wording.ts'
import type { RailEntry } from '../rail-order/entries.ts'
import { LineCounts } from '../review/FileName.tsx'
import { RemoteBadge } from '../session/RemoteBadge.tsx'
import { TitleInput } from '../session/TitleInput.tsx'
import { openSession, toggleFold } from '../store/actions.ts'
import { MarkIcon } from '../ui/MarkIcon.tsx'

export interface Point {
  x: number
  y: number
}

interface Props<Entry = RailEntry> {
  entry: Entry
  current: boolean
  renaming: boolean
  menuOpen: boolean
  tabIndex: number
  onFocus(): void
  onMenu(at: Point): void
  onRenamed(): void
}

export function EntryView({ entry, ...props }: Props): ReactNode {
  if (entry.kind === 'session') return <SessionEntry entry={entry} {...props} />
  const { key, fold } = entry
  const { tabIndex, onFocus } = props
  const toggle = { 'aria-expanded': !fold?.folded, onClick: () => toggleFold(key), tabIndex, onFocus }
  const chevron = <ChevronRight className="chevron" size={entry.kind === 'group' ? 12 : 14} />
  const sign = fold?.sign && <MarkIcon mark={fold.sign} />

  if (entry.kind === 'project')
    return (
      <button type="button" className="rail-row rail-project" title={entry.project ?? undefined} {...toggle}>
        {chevron}
        <span className="grow truncate">{entry.name}</span>
        {sign}
        {fold?.folded && <span className="hint">{formatNumber(fold.count)}</span>}
      </button>
    )

  const label = (
    <>
      {entry.label} <span className="rail-count">{formatNumber(entry.count)}</span>
    </>
  )
  return (
    <h2 className="rail-group">
      {fold ? (
        <button type="button" className="rail-row" {...toggle}>
          {label}
          {chevron}
          {sign}
        </button>
      ) : (
        <span>{label}</span>
      )}
    </h2>
  )
}

function SessionEntry(props: Props<Extract<RailEntry, { kind: 'session' }>>): ReactNode {
  const { entry, current, renaming, menuOpen, tabIndex, onFocus, onMenu, onRenamed } = props
  const { row, depth, projectName, twoLines, fold } = entry
  const detail = twoLines && <span className="rail-detail hint truncate">{row.detail}</span>

  function onContextMenu(event: MouseEvent): void {
    event.preventDefault()
    onMenu({ x: event.clientX, y: event.clientY })
  }

  function onMore({ currentTarget }: MouseEvent): void {
    const { left, bottom } = currentTarget.getBoundingClientRect()
    onMenu({ x: left, y: bottom })
  }

  return (
    <div
      className="rail-entry"
      style={{ '--depth': depth } as CSSProperties}
      data-mark={row.mark}
      data-drop-session={row.id}
      data-current={current}
      data-menu={menuOpen}
    >
      {renaming ? (
        <div className="rail-session">
          <MarkIcon mark={row.mark} />
          <TitleInput row={row} onKeyedOut={onRenamed} />
          {detail}
        </div>
      ) : (
        <>
          <button
            type="button"
            className="rail-session"
            title={row.detail ? `${row.title}\n${row.detail}` : row.title}
            aria-current={current}
            tabIndex={tabIndex}
            onFocus={onFocus}
            onClick={() => openSession(row.id)}
            onContextMenu={onContextMenu}
          >
            <MarkIcon mark={row.mark} />
            <span className="rail-title">
              <span className="grow truncate">{row.title}</span>
              {row.scratch && <span className="tag">Scratch</span>}
              <RemoteBadge endpoint={row.endpoint} size="icon" />
              {row.pinned && <Pin size={11} />}
              {row.changes && !projectName && <LineCounts {...row.changes} />}
              {projectName && <span className="rail-place hint truncate">{projectName}</span>}
              <span className="spoken">
                {row.pinned && ', pinned'}
                {row.parent !== null && ', child'}
              </span>
            </span>
            {detail}
          </button>
          {/* The keyboard has Shift+F10 and the arrow keys in place of these two. */}
          <button
            type="button"
            className="rail-tool rail-more"
            aria-label="Actions"
            aria-haspopup="menu"
            tabIndex={-1}
            onClick={onMore}
          >
            <Ellipsis size={14} />
          </button>
          {fold && (
            <button
              type="button"
              className="rail-tool"
              title={fold.folded ? 'Show children' : 'Hide children'}
              aria-expanded={!fold.folded}
              tabIndex={-1}
              onClick={() => toggleFold(row.id)}
            >
              <span className="spoken">Children</span>
              {fold.sign && <MarkIcon mark={fold.sign} />}
              {fold.folded && <span className="hint">{fold.count}</span>}
              <ChevronRight className="chevron" size={12} />
            </button>
          )}
        </>
      )}
    </div>
  )
}
