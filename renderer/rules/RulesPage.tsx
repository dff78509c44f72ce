import './rules.css'
import { Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { BUILT_IN_RULES } from '../../shared/built-in-rules.ts'
import type { Rule } from '../../shared/rules.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { RuleForm } from './RuleForm.tsx'
import { TryCommand } from './TryCommand.tsx'
import { VerdictTag } from './VerdictTag.tsx'

export function RulesPage(): ReactNode {
  const rules = useApp((app) => app.settings.rules)
  const [adding, setAdding] = useState(false)
  const [removed, setRemoved] = useState<Rule | null>(null)
  const addButton = useRef<HTMLButtonElement>(null)
  const { run, pending, error } = useCommand()

  async function remove(rule: Rule): Promise<void> {
    if (pending || !(await run({ type: 'rules.remove', id: rule.id })).ok) return
    setRemoved(rule)
    addButton.current?.focus()
  }

  async function restore(rule: Rule): Promise<void> {
    if (pending || !(await run({ type: 'rules.add', rule })).ok) return
    setRemoved(null)
    addButton.current?.focus()
  }

  function closeForm(): void {
    setAdding(false)
    addButton.current?.focus()
  }

  return (
    <>
      <section>
        <h3>Your rules</h3>
        <div className="setting">
          <p className="hint">
            The strictest rule that matches wins, and a deny holds in every mode. An allow only spares the
            asks that a mode makes by default.
          </p>
          <Button ref={addButton} aria-expanded={adding} onClick={() => setAdding(!adding)}>
            <Plus size={14} /> Add rule
          </Button>
        </div>
        {adding && <RuleForm onClose={closeForm} />}
        <ul className="rule-list" aria-label="Your rules">
          {rules.map((rule) => (
            <li key={rule.id}>
              <VerdictTag verdict={rule.verdict} />
              <div className="grow">
                <p>
                  <span className="setting-name">{rule.id}</span>{' '}
                  <span className="hint">{rule.tool?.join(', ')}</span>
                </p>
                {rule.command !== undefined && <Pattern name="Command" text={rule.command} />}
                {rule.path !== undefined && <Pattern name="Path" text={rule.path} />}
                {rule.reason && <p className="hint">{rule.reason}</p>}
              </div>
              <IconButton label={`Remove the rule ${rule.id}`} icon={Trash2} onClick={() => remove(rule)} />
            </li>
          ))}
        </ul>
        {removed && (
          <div className="rule-note row" role="status">
            <span className="grow hint truncate">Removed {removed.id}.</span>
            <Button look="quiet" onClick={() => restore(removed)}>
              Undo
            </Button>
          </div>
        )}
        {rules.length === 0 && !adding && !removed && (
          <p className="rule-note hint">
            None yet. Add one to forbid a command, guard a folder or spare an ask.
          </p>
        )}
        <ErrorText error={error} />
      </section>
      <TryCommand />
      <section>
        <h3>Built in</h3>
        <ul className="rule-list" aria-label="Built-in rules">
          {BUILT_IN_RULES.map(({ id, verdict, command, reason }) => (
            <li key={id} title={command}>
              <VerdictTag verdict={verdict} />
              <span className="setting-name rule-id">{id}</span>
              <span className="grow hint rule-reason">{reason}</span>
            </li>
          ))}
        </ul>
      </section>
    </>
  )
}

function Pattern({ name, text }: { name: string; text: string }): ReactNode {
  return (
    <p className="hint">
      {name} <code>{text}</code>
    </p>
  )
}
