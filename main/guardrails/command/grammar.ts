import { createRequire } from 'node:module'
import type { Parser } from 'web-tree-sitter'

let loading: Promise<Parser> | null = null

/** Loaded at the first command. WebAssembly, so that one file serves Node and Electron on every system. */
export function bashParser(): Promise<Parser> {
  loading ??= load().catch((error: unknown) => {
    loading = null
    throw error
  })
  return loading
}

async function load(): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter')
  await Parser.init()
  const grammar = createRequire(import.meta.url).resolve('tree-sitter-bash/tree-sitter-bash.wasm')
  return new Parser().setLanguage(await Language.load(grammar))
}
