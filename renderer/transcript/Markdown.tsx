import './markdown.css'
import { memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { ScrollBox } from '../ui/ScrollBox.tsx'
import { CodeBlock } from './CodeBlock.tsx'
import { Link } from './Link.tsx'
import { longFence, splitMarkdown } from './split-markdown.ts'

const PLUGINS = [remarkGfm]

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
  return <MarkdownPieces pieces={splitMarkdown(text)} />
}

export function MarkdownPieces({ pieces }: { pieces: readonly string[] }): ReactNode {
  return (
    <div className="markdown">
      {pieces.map((piece, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the text only grows at its end
        <Piece key={index} text={piece} />
      ))}
    </div>
  )
}
