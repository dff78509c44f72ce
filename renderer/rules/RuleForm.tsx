import { type ReactNode, type SubmitEvent, useEffect, useId, useRef, useState } from 'react'
import { BUILT_IN_RULES } from '../../shared/built-in-rules.ts'
import { type Rule, VERDICTS } from '../../shared/rules.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { VERDICT_TEXT } from './VerdictTag.tsx'

const COMMAND = {
  field: 'command',
  label: 'Command',
  example: '^git push',
  hint: 'A regex, tried on each command of a line.',
} as const
const PATH = {
  field: 'path',
  label: 'Path',
  example: 'db/migrations/**',
  hint: 'A glob, from the project’s folder or from ~.',
} as const

const TOOL = {
  field: 'tool',
  label: 'Tool',
  example: 'mcp__github__*',
  hint: 'mcp__SERVER__TOOL, or the start of that and *.',
} as const

const TARGETS = [
  { name: 'Running a command', tool: ['shell'], pattern: COMMAND },
  { name: 'Changing files', tool: ['write', 'edit'], pattern: PATH },
  { name: 'Reading files', tool: ['read'], pattern: PATH },
  { name: 'Reading or changing files', tool: ['read', 'write', 'edit'], pattern: PATH },
  { name: 'Calling an MCP tool', tool: [], pattern: TOOL },
] as const

export function RuleForm({ onClose }: { onClose(): void }): ReactNode {
  const id = useId()
  const rules = useApp((app) => app.settings.rules)
  const [verdict, setVerdict] = useState<Rule['verdict']>('deny')
  const [target, setTarget] = useState<(typeof TARGETS)[number]>(TARGETS[0])
  const [text, setText] = useState('')
  const [reason, setReason] = useState('')
  const { run, pending, error, setError } = useCommand()
  const { pattern } = target
  const field = useRef<HTMLInputElement>(null)
  useEffect(() => field.current?.focus(), [])

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault()
    if (pending) return
    if (text.trim() === '') return setError(`Type a ${pattern.field}, such as ${pattern.example}`)
    const rule: Rule = {
      id: freeId(`${verdict} ${text}`, rules),
      tool: [...target.tool],
      [pattern.field]: pattern.field === 'path' ? text.trim() : text.trimStart(),
      ...(pattern === TOOL && { tool: text.split(/[\s,]+/).filter(Boolean) }),
      verdict,
      ...(reason.trim() && { reason: reason.trim() }),
    }
    if ((await run({ type: 'rules.add', rule })).ok) onClose()
  }

  return (
    <form className="rule-form" aria-label="New rule" onSubmit={submit}>
      <label htmlFor={`${id}verdict`}>Verdict</label>
      <div className="row">
        <select
          id={`${id}verdict`}
          className="input"
          value={verdict}
          onChange={(event) => setVerdict(VERDICTS[event.target.selectedIndex] ?? verdict)}
        >
          {VERDICTS.map((each) => (
            <option key={each} value={each}>
              {VERDICT_TEXT[each].label}
            </option>
          ))}
        </select>
        <select
          className="input grow"
          aria-label="Applies to"
          value={target.name}
          onChange={(event) => setTarget(TARGETS[event.target.selectedIndex] ?? target)}
        >
          {TARGETS.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </div>
      <label htmlFor={`${id}pattern`}>{pattern.label}</label>
      <input
        ref={field}
        id={`${id}pattern`}
        className="input rule-code"
        placeholder={pattern.example}
        spellCheck={false}
        maxLength={2000}
        aria-describedby={`${id}hint`}
        aria-invalid={error !== null}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <div className="rule-form-note" id={`${id}hint`}>
        {error ? <ErrorText error={error} /> : <p className="hint">{pattern.hint}</p>}
      </div>
      <label htmlFor={`${id}reason`}>Reason</label>
      <input
        id={`${id}reason`}
        className="input"
        placeholder="Optional. The model reads it when it is denied."
        maxLength={2000}
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
      <div className="rule-form-end row">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" type="submit">
          Save rule
        </Button>
      </div>
    </form>
  )
}

/** Such as `deny-git-push`. */
function freeId(words: string, rules: Rule[]): string {
  const stem = (
    words
      .replace(/\\./g, ' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  )
    .join('-')
    .slice(0, 40)
  const taken = new Set([...rules, ...BUILT_IN_RULES].map(({ id }) => id))
  let id = stem
  for (let count = 2; taken.has(id); count++) id = `${stem}-${count}`
  return id
}
