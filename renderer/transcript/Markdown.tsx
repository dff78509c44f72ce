import './markdown.css'
import { memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { MAX_COLOURED_CHARS } from '../code/colour.ts'
import { ScrollBox } from '../ui/ScrollBox.tsx'
import { CodeBlock } from './CodeBlock.tsx'
import { Link } from './Link.tsx'
import { remarkDirections } from './remark-directions.ts'
import { longFence, splitMarkdown } from './split-markdown.ts'
import { useTurn } from './use-turn.ts'

const PLUGINS = [remarkGfm, remarkDirections]

/** HTML in the text shows as text, and an image is a link: nothing here ever loads a resource. */
const COMPONENTS: Components = {
  a: ({ href, children }) => <Link url={href}>{children}</Link>,
  img: ({ src, alt }) => <Link url={src}>{alt ? `Image: ${alt}` : 'Image'}</Link>,
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />
  ),
  table: ({ children }) => (
    <ScrollBox className="markdown-table" label="Table">
      <table>{children}</table>
    </ScrollBox>
  ),
  pre: ({ node }) => {
    const code = node?.children[0]
    if (code?.type !== 'element') return null
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('')
    const language = /language-([^\s,]+)/.exec(`${code.properties.className}`)?.[1] ?? ''
    return <CodeBlock code={text.replace(/\n$/, '')} language={language} />
  },
}

const Piece = memo(function Piece({ text }: { text: string }): ReactNode {
  const fence = longFence(text)
  if (fence) return <CodeBlock {...fence} />
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  )
})

export function Markdown({ text }: { text: string }): ReactNode {
  return <MarkdownPieces pieces={splitMarkdown(text)} urgent />
}

/** Unless it is `urgent`, it stands as plain text for the few frames until its turn to be parsed. */
export function MarkdownPieces({
  pieces,
  urgent,
}: {
  pieces: readonly string[]
  urgent: boolean
}): ReactNode {
  // Only a fence is so long, and that costs less drawn than plain.
  const parsed = useTurn(urgent || pieces.some(({ length }) => length > MAX_COLOURED_CHARS))
  if (!parsed) return <div className="markdown markdown-waiting">{pieces.join('').trim()}</div>
  return (
    <div className="markdown">
      {pieces.map((piece, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the text only grows at its end
        <Piece key={index} text={piece} />
      ))}
    </div>
  )
}
