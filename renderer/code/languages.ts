import type { LanguageRegistration } from 'shiki/core'

export interface Language {
  id: string
  aliases: string[]
  load(): Promise<{ default: LanguageRegistration[] }>
}

/** Named one by one, so that the app ships only these grammars, each in a file of its own. */
const LANGUAGES: Language[] = [
  { id: 'c', aliases: ['h'], load: () => import('shiki/langs/c.mjs') },
  { id: 'cpp', aliases: ['c++', 'cc', 'hpp'], load: () => import('shiki/langs/cpp.mjs') },
  { id: 'csharp', aliases: ['cs', 'c#'], load: () => import('shiki/langs/csharp.mjs') },
  { id: 'css', aliases: [], load: () => import('shiki/langs/css.mjs') },
  { id: 'diff', aliases: ['patch'], load: () => import('shiki/langs/diff.mjs') },
  { id: 'docker', aliases: ['dockerfile'], load: () => import('shiki/langs/docker.mjs') },
  { id: 'go', aliases: ['golang'], load: () => import('shiki/langs/go.mjs') },
  { id: 'html', aliases: [], load: () => import('shiki/langs/html.mjs') },
  { id: 'ini', aliases: [], load: () => import('shiki/langs/ini.mjs') },
  { id: 'java', aliases: [], load: () => import('shiki/langs/java.mjs') },
  { id: 'javascript', aliases: ['js', 'mjs', 'cjs'], load: () => import('shiki/langs/javascript.mjs') },
  { id: 'json', aliases: ['jsonc', 'jsonl'], load: () => import('shiki/langs/json.mjs') },
  { id: 'kotlin', aliases: ['kt'], load: () => import('shiki/langs/kotlin.mjs') },
  { id: 'lua', aliases: [], load: () => import('shiki/langs/lua.mjs') },
  { id: 'make', aliases: ['makefile'], load: () => import('shiki/langs/make.mjs') },
  { id: 'markdown', aliases: ['md'], load: () => import('shiki/langs/markdown.mjs') },
  { id: 'php', aliases: [], load: () => import('shiki/langs/php.mjs') },
  { id: 'powershell', aliases: ['ps1', 'pwsh'], load: () => import('shiki/langs/powershell.mjs') },
  { id: 'python', aliases: ['py'], load: () => import('shiki/langs/python.mjs') },
  { id: 'ruby', aliases: ['rb'], load: () => import('shiki/langs/ruby.mjs') },
  { id: 'rust', aliases: ['rs'], load: () => import('shiki/langs/rust.mjs') },
  {
    id: 'shellscript',
    aliases: ['sh', 'bash', 'zsh', 'shell', 'console'],
    load: () => import('shiki/langs/shellscript.mjs'),
  },
  { id: 'sql', aliases: [], load: () => import('shiki/langs/sql.mjs') },
  { id: 'swift', aliases: [], load: () => import('shiki/langs/swift.mjs') },
  { id: 'toml', aliases: [], load: () => import('shiki/langs/toml.mjs') },
  { id: 'tsx', aliases: ['jsx'], load: () => import('shiki/langs/tsx.mjs') },
  { id: 'typescript', aliases: ['ts', 'mts'], load: () => import('shiki/langs/typescript.mjs') },
  { id: 'xml', aliases: ['svg'], load: () => import('shiki/langs/xml.mjs') },
  { id: 'yaml', aliases: ['yml'], load: () => import('shiki/langs/yaml.mjs') },
]

export function findLanguage(name: string): Language | undefined {
  const wanted = name.toLowerCase()
  return LANGUAGES.find(({ id, aliases }) => id === wanted || aliases.includes(wanted))
}
