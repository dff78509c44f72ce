import { type ReactNode, useEffect } from 'react'
import type { Completion } from './use-completion.ts'

/** The option at an index has the id `${id}-${index}`. */
export function SuggestionList({ id, completion }: { id: string; completion: Completion }): ReactNode {
  const { options, active, highlight, choose } = completion

  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' })
  }, [id, active])

  if (options.length === 0) return null
  return (
    <div
      id={id}
      className="suggestions"
      role="listbox"
      aria-label={options[0]?.text.startsWith('/') ? 'Commands' : 'Files'}
      tabIndex={0}
      // The focus stays in the text.
      onMouseDown={(event) => event.preventDefault()}
    >
      {options.map((option, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the text box takes the keys
        <div
          key={option.text}
          id={`${id}-${index}`}
          className="row"
          role="option"
          aria-selected={index === active}
          tabIndex={-1}
          onMouseMove={() => highlight(index)}
          onClick={() => choose(option)}
        >
          <option.icon size={14} />
          <span className="truncate">{option.name}</span>{' '}
          <span className="hint grow truncate">{option.hint}</span>
          {option.shortcut && <span className="hint">{option.shortcut}</span>}
        </div>
      ))}
    </div>
  )
}
