import { WandSparkles } from 'lucide-react'
import { useEffect, useState } from 'react'
import type { SkillEntry } from '../../shared/briefing.ts'
import { availableCommands } from '../commands/commands.ts'
import { send } from '../store/bridge.ts'
import { dotted } from '../ui/format.ts'
import type { Suggestion } from './use-suggestions.ts'

/** The skills whose names begin with the query. They are read once for each `/`, and are null until they have arrived. */
export function useSkillSuggestions(
  session: string | null,
  project: string | null,
  query: string | null,
): Suggestion[] | null {
  const [skills, setSkills] = useState<SkillEntry[] | null>(null)
  const asked = query !== null

  useEffect(() => {
    setSkills(null)
    if (!asked) return
    let wanted = true
    void send({ type: 'skills.list', project, session }).then(
      (reply) => wanted && setSkills(reply.ok ? reply.value : []),
    )
    return () => {
      wanted = false
    }
  }, [asked, project, session])

  if (query === null || skills === null) return null
  const taken = availableCommands(session).map(({ slash }) => slash)
  return skills
    .filter(({ name, command }) => command && name.startsWith(query.toLowerCase()))
    .map(({ name, description, argumentHint }) => {
      const text = taken.includes(name) ? `/skill:${name}` : `/${name}`
      return { text, icon: WandSparkles, name: text, hint: dotted(argumentHint, description) }
    })
}
