import '../rules/rules.css'
import { type ReactNode, type SubmitEvent, useEffect, useId, useRef, useState } from 'react'
import {
  ACTIONS_AT,
  DEFAULT_TIMEOUT_SECS,
  HOOK_EVENTS,
  type Hook,
  type HookEvent,
  hookSchema,
  isToolEvent,
} from '../../shared/hooks.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'

const WHEN: Record<HookEvent, string> = {
  session_start: 'When a session starts',
  before_task: 'Before a task',
  before_turn: 'Before each turn',
  generation_progress: 'Every second of a reply',
  after_turn: 'After each turn',
  before_tool_call: 'Before a tool call',
  after_tool_call: 'After a tool call',
  ask: 'When a session asks you',
  after_task: 'After a task',
}
const LABELS: Record<string, string> = { id: 'name', timeout_secs: 'timeout' }
const OR = new Intl.ListFormat('en', { type: 'disjunction' })

/** With no hook, it adds one. */
export function HookForm({ hook, onClose }: { hook?: Hook; onClose(): void }): ReactNode {
  const id = useId()
  const first = useRef<HTMLInputElement>(null)
  const [event, setEvent] = useState(hook?.event ?? 'before_tool_call')
  const { run, pending, error, setError } = useCommand()
  useEffect(() => {
    first.current?.focus()
    first.current?.form?.scrollIntoView({ block: 'nearest' })
  }, [])

  async function submit(submitted: SubmitEvent<HTMLFormElement>): Promise<void> {
    submitted.preventDefault()
    if (pending) return
    const form = new FormData(submitted.currentTarget)
    const text = (name: string): string => String(form.get(name) ?? '').trim()
    const number = (name: string): number | undefined => (text(name) === '' ? undefined : Number(text(name)))
    const { data, error: refused } = hookSchema.safeParse({
      id: text('name'),
      event,
      command: text('command'),
      tool: text('tool').match(/[^\s,]+/g) ?? undefined,
      priority: number('priority'),
      timeout_secs: number('timeout'),
      required: form.has('required') || undefined,
    })
    if (!data) {
      const field = String(refused.issues[0]?.path[0])
      return setError(`The ${LABELS[field] ?? field} ${refused.issues[0]?.message}.`)
    }
    if ((await run({ type: 'hooks.save', hook: data, replaces: hook?.id })).ok) onClose()
  }

  return (
    <form
      className="rule-form hook-form"
      aria-label={hook ? 'Edit hook' : 'New hook'}
      onSubmit={submit}
      onChange={() => setError(null)}
    >
      <label htmlFor={`${id}name`}>Name</label>
      <input
        ref={first}
        id={`${id}name`}
        name="name"
        className="input"
        maxLength={100}
        defaultValue={hook?.id}
      />
      <label htmlFor={`${id}event`}>Event</label>
      <select
        id={`${id}event`}
        className="input"
        value={event}
        onChange={({ target }) => setEvent(HOOK_EVENTS[target.selectedIndex] ?? event)}
      >
        {HOOK_EVENTS.map((each) => (
          <option key={each} value={each}>
            {WHEN[each]}
          </option>
        ))}
      </select>
      <label htmlFor={`${id}command`}>Command</label>
      <textarea
        id={`${id}command`}
        name="command"
        className="input rule-code"
        placeholder="~/bin/check"
        spellCheck={false}
        aria-describedby={`${id}hint`}
        defaultValue={hook?.command}
      />
      <p className="rule-form-note hint" id={`${id}hint`}>
        It may print <code>{'{"action": "…", "message": "…"}'}</code> to {OR.format(ACTIONS_AT[event])}.
      </p>
      {isToolEvent(event) && (
        <>
          <label htmlFor={`${id}tool`}>Tools</label>
          <input
            id={`${id}tool`}
            name="tool"
            className="input"
            placeholder="All, or such as write, edit"
            spellCheck={false}
            defaultValue={hook?.tool?.join(', ')}
          />
        </>
      )}
      <label htmlFor={`${id}timeout`}>Timeout</label>
      <div className="row hook-numbers">
        <input
          id={`${id}timeout`}
          name="timeout"
          className="input"
          inputMode="decimal"
          placeholder={String(DEFAULT_TIMEOUT_SECS)}
          defaultValue={hook?.timeout_secs}
        />
        <span className="grow hint">seconds</span>
        <label htmlFor={`${id}priority`}>Priority</label>
        <input
          id={`${id}priority`}
          name="priority"
          className="input"
          inputMode="numeric"
          placeholder="0"
          defaultValue={hook?.priority}
        />
        <span className="hint">highest first</span>
      </div>
      {isToolEvent(event) && (
        <label className="hook-wide hook-required row">
          <input type="checkbox" name="required" defaultChecked={hook?.required} />
          Required: deny the call when this hook fails
        </label>
      )}
      {error && (
        <div className="hook-wide">
          <ErrorText error={error} />
        </div>
      )}
      <div className="rule-form-end row">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" type="submit">
          Save hook
        </Button>
      </div>
    </form>
  )
}
