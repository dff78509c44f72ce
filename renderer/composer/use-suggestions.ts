import { FileText, type LucideIcon } from 'lucide-react'
import { useEffect, useState } from 'react'
import { availableCommands, type WindowCommand } from '../commands/commands.ts'
import { send } from '../store/bridge.ts'
import { quotePath, type Trigger } from './trigger.ts'
import { useSkillSuggestions } from './use-skill-suggestions.ts'

export interface Suggestion {
  /** What takes the trigger's place in the text. */
  text: string
  icon: LucideIcon
  name: string
  hint: string
  shortcut?: string
  command?: WindowCommand
}

export interface Suggestions {
  /** While `stale`, these are still the last query's, so that the list does not blink at each key. */
  options: Suggestion[]
  stale: boolean
  /** Why the project's files could not be listed. */
  error: string | null
}

const NONE: Suggestions = { options: [], stale: false, error: null }

/** The commands or files that could complete the word at the caret. */
export function useSuggestions(
  trigger: Trigger | null,
  session: string | null,
  project: string | null,
  withCommands: boolean,
): Suggestions {
  const files = useFiles(project, trigger?.sign === '@' ? trigger.query : null)
  const skills = useSkillSuggestions(session, project, trigger?.sign === '/' ? trigger.query : null)
  if (trigger?.sign !== '/') return files
  const commands = withCommands ? commandsFor(session, trigger.query) : []
  const isExact = ({ text }: Suggestion): number => Number(text === `/${trigger.query.toLowerCase()}`)
  const options = [...commands, ...(skills ?? [])].sort((a, b) => isExact(b) - isExact(a))
  return { ...NONE, options, stale: skills === null && commands.length === 0 }
}

function commandsFor(session: string | null, query: string): Suggestion[] {
  const wanted = query.toLowerCase()
  return availableCommands(session)
    .filter(({ slash }) => slash?.startsWith(wanted))
    .map((command) => {
      const { slash, icon, label, argument, shortcut } = command
      const hint = argument ? `${label} [${argument}]` : label
      return { text: `/${slash}`, icon, name: `/${slash}`, hint, shortcut, command }
    })
}

function useFiles(project: string | null, query: string | null): Suggestions {
  const [found, setFound] = useState<(Omit<Suggestions, 'stale'> & { query: string }) | null>(null)

  useEffect(() => {
    if (project === null || query === null) return setFound(null)
    let wanted = true
    void send({ type: 'search.files', project, query }).then((reply) => {
      if (!wanted) return
      const error = reply.ok ? null : reply.error.message
      setFound({ query, error, options: reply.ok ? reply.value.map(fileSuggestion) : [] })
    })
    return () => {
      wanted = false
    }
  }, [project, query])

  if (project === null || query === null) return NONE
  return { ...NONE, ...found, stale: found?.query !== query }
}

function fileSuggestion(path: string): Suggestion {
  const cut = path.lastIndexOf('/')
  const hint = path.slice(0, Math.max(0, cut))
  return { text: quotePath(path), icon: FileText, name: path.slice(cut + 1), hint }
}
