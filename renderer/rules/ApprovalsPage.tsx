import './rules.css'
import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react'
import { describeGrant, type ListedApproval, type Scope } from '../../shared/approvals.ts'
import { send } from '../store/bridge.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { revealHidden } from '../ui/format.ts'
import { shortPath } from '../ui/paths.ts'

const GROUPS: [Scope, title: string, empty: string][] = [
  ['project', 'For a project', 'None. Choose “For this project” when you allow a call, and it shows here.'],
  ['session', 'For a session', 'None. Choose “For this session” when you allow a call, and it shows here.'],
]
const DAY = new Intl.DateTimeFormat('en-US', { dateStyle: 'medium' })

export function ApprovalsPage(): ReactNode {
  const home = useApp((app) => app.home)
  // An approval can be given in another window or a terminal, and its session's row then stops asking.
  const asking = useApp((app) => app.rows.filter(({ mark }) => mark === 'needs-you').length)
  const [approvals, setApprovals] = useState<ListedApproval[] | null>(null)
  const page = useRef<HTMLElement>(null)
  const { run, error, setError } = useCommand()

  const load = useCallback(async () => {
    const reply = await send({ type: 'approvals.list' })
    if (reply.ok) setApprovals(reply.value)
    else setError(reply.error.message)
  }, [setError])
  // biome-ignore lint/correctness/useExhaustiveDependencies: the list is read again when an ask closes
  useEffect(() => void load(), [load, asking])

  async function revoke(id: string): Promise<void> {
    await run({ type: 'approvals.revoke', id })
    page.current?.parentElement?.focus()
    await load()
  }

  return (
    <>
      <ErrorText error={error} />
      {GROUPS.map(([scope, title, empty]) => {
        const listed = approvals?.filter((approval) => approval.scope === scope)
        return (
          <section key={scope} ref={page}>
            <h3>Approved {title.toLowerCase()}</h3>
            <ul className="rule-list" aria-label={title}>
              {listed?.map(({ id, grant, holder, at }) => (
                <li key={id} className="approval">
                  <div className="grow">
                    <p id={id}>Allows {revealHidden(describeGrant(grant))}</p>
                    <p className="hint truncate">
                      {scope === 'project' ? shortPath(holder, home) : holder} · {DAY.format(at)}
                    </p>
                  </div>
                  <Button aria-describedby={id} onClick={({ detail }) => detail < 2 && revoke(id)}>
                    Revoke
                  </Button>
                </li>
              ))}
            </ul>
            {listed?.length === 0 && <p className="rule-note hint">{empty}</p>}
          </section>
        )
      })}
    </>
  )
}
