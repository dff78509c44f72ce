import { memo, type ReactNode, startTransition, useEffect, useMemo, useState } from 'react'
import { colour, MAX_COLOURED_CHARS } from '../code/colour.ts'
import type { Span } from '../code/highlight.ts'
import { CopyButton } from '../ui/CopyButton.tsx'
import { ScrollBox } from '../ui/ScrollBox.tsx'

/** Code is coloured once it has stopped growing, and not while the user scrolls past it. */
const SETTLE_MS = 150
const STRETCH_CHARS = 4000

interface Coloured {
  code: string
  spans: Span[]
}

export function CodeBlock({ code, language }: { code: string; language: string }): ReactNode {
  const [coloured, setColoured] = useState<Coloured | null>(null)

  useEffect(() => {
    if (!language) return
    let wanted = true
    const timer = setTimeout(async () => {
      const spans = await colour(code, language)
      if (wanted && spans) startTransition(() => setColoured({ code, spans }))
    }, SETTLE_MS)
    return () => {
      wanted = false
      clearTimeout(timer)
    }
  }, [code, language])

  const start = coloured && code.startsWith(coloured.code) ? coloured : null
  const spans = useMemo(
    () =>
      start?.spans.map(({ offset, text, color }) => (
        <span key={offset} style={{ color }}>
          {text}
        </span>
      )),
    [start],
  )

  return (
    <div className="code-block">
      <div className="code-head row">
        <span className="hint grow truncate">{language || 'text'}</span>
        <CopyButton label="Copy code" text={code} />
      </div>
      <ScrollBox className="code-body" label="Code">
        {code.length > MAX_COLOURED_CHARS ? (
          <pre>{stretchesOf(code)}</pre>
        ) : (
          <pre>
            {spans}
            {code.slice(start?.code.length ?? 0)}
          </pre>
        )}
      </ScrollBox>
    </div>
  )
}

/** Whole lines, so that code which grows is laid out again only from its last stretch. */
function stretchesOf(code: string): ReactNode[] {
  const stretches: ReactNode[] = []
  for (let start = 0; start < code.length; ) {
    const end = code.indexOf('\n', start + STRETCH_CHARS) + 1 || code.length
    stretches.push(<Stretch key={start} text={code.slice(start, end)} />)
    start = end
  }
  return stretches
}

const Stretch = memo(function Stretch({ text }: { text: string }): ReactNode {
  const lines = text.replace(/\n$/, '').split('\n').length
  return (
    <span className="code-stretch" style={{ containIntrinsicHeight: `${lines}lh` }}>
      {text}
    </span>
  )
})
