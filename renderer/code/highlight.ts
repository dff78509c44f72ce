/** Colours code with shiki's JavaScript engine, since the CSP allows no WebAssembly. */
import { createCssVariablesTheme, createHighlighterCore } from 'shiki/core'
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript'
import { findLanguage } from './languages.ts'

const theme = createCssVariablesTheme({ name: 'flotilla', variablePrefix: '--code-' })
const ready = createHighlighterCore({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
})

export interface Span {
  offset: number
  text: string
  color?: string
}

/** Spans that join to exactly `code`, or null for code that stays plain. */
export async function highlight(code: string, name: string): Promise<Span[] | null> {
  const language = findLanguage(name)
  if (!language) return null
  const highlighter = await ready
  if (!highlighter.getLoadedLanguages().includes(language.id)) await highlighter.loadLanguage(language.load())
  const lines = highlighter.codeToTokensBase(code, {
    lang: language.id,
    theme: 'flotilla',
    tokenizeMaxLineLength: 1000,
    // A grammar compiles during its first line, which on a busy machine outlasts the default limit.
    tokenizeTimeLimit: 2000,
  })
  const spans: Span[] = []
  let end = 0
  for (const { offset, content, color } of lines.flat()) {
    if (content === '') continue
    // Line ends are in no token, so each span takes those before it.
    const text = code.slice(end, offset + content.length)
    const last = spans.at(-1)
    if (last && (last.color === color || content.trim() === '')) last.text += text
    else spans.push({ offset: end, text, color })
    end = offset + content.length
  }
  return [...spans, { offset: end, text: code.slice(end) }]
}
