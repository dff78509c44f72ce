import './fold.css'
import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { toggleItem } from '../store/actions.ts'
import { useStore } from '../store/store.ts'

/** More than one line can show. */
export const PREVIEW_CHARS = 200

interface Props {
  id: string
  icon: ReactNode
  head: ReactNode
  /** Shown under the line while it is folded. */
  preview?: ReactNode
  /** Buttons at the end of the line. */
  actions?: ReactNode
  children: ReactNode
}

/** One line until it is opened. */
export function Fold({ id, icon, head, preview, actions, children }: Props): ReactNode {
  const open = useStore((state) => state.unfolded.has(id))
  const body = open ? children : preview
  return (
    <>
      <div className="fold-line">
        <button type="button" className="fold" aria-expanded={open} onClick={() => toggleItem(id)}>
          {icon}
          {head}
          <ChevronRight className="chevron" size={12} />
        </button>
        {actions}
      </div>
      {body && <div className="fold-body">{body}</div>}
    </>
  )
}
