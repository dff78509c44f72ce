import './disclosure.css'
import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'

interface Props {
  name: string
  /** A second line under the name. */
  hint?: string
  value: string
  children: ReactNode
}

/** A figure that opens into its parts. */
export function Disclosure({ name, hint, value, children }: Props): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <div>
      <button type="button" className="disclosure" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className="truncate">{name}</span>
        <ChevronRight className="chevron" size={12} /> <span className="disclosure-value">{value}</span>{' '}
        {hint && (
          <span className="hint truncate" title={hint}>
            {hint}
          </span>
        )}
      </button>
      {open && children}
    </div>
  )
}
