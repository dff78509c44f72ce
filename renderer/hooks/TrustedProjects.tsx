import '../rules/rules.css'
import type { ReactNode } from 'react'
import { act } from '../store/actions.ts'
import { useExtensionsRevision } from '../store/revision.ts'
import { useApp } from '../store/store.ts'
import { useAnswer } from '../store/use-answer.ts'
import { Button } from '../ui/Button.tsx'
import { shortPath } from '../ui/paths.ts'

export function TrustedProjects(): ReactNode {
  const home = useApp((app) => app.home)
  const reply = useAnswer({ type: 'trust.list' }, useExtensionsRevision())
  if (!reply?.ok || reply.value.length === 0) return null
  return (
    <section>
      <h3>Trusted projects</h3>
      <ul className="rule-list" aria-label="Trusted projects">
        {reply.value.map((project) => (
          <li key={project} className="approval">
            <span className="grow">{shortPath(project, home)}</span>
            <Button
              aria-label={`Revoke the trust in ${project}`}
              onClick={({ detail }) => detail < 2 && act({ type: 'trust.revoke', project })}
            >
              Revoke
            </Button>
          </li>
        ))}
      </ul>
    </section>
  )
}
