import { type ReactNode, type SubmitEvent, useEffect, useId, useRef, useState } from 'react'
import type { Command } from '../../shared/commands.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'

const EXAMPLE = `"files": {
  "command": "npx",
  "args": ["-y", "@modelcontextprotocol/server-filesystem", "~/Notes"]
}`

interface Props {
  label: string
  text: string
  command(text: string): Command
  onClose(): void
}

export function ServerForm({ label, text: initial, command, onClose }: Props): ReactNode {
  const id = useId()
  const [text, setText] = useState(initial)
  const field = useRef<HTMLTextAreaElement>(null)
  const { run, pending, error } = useCommand()
  useEffect(() => field.current?.focus(), [])

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault()
    if (!pending && (await run(command(text))).ok) onClose()
  }

  return (
    <form className="mcp-form" onSubmit={submit}>
      <textarea
        ref={field}
        className="input"
        aria-label={label}
        aria-describedby={id}
        aria-invalid={error !== null}
        placeholder={EXAMPLE}
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={({ key, metaKey, ctrlKey, currentTarget }) => {
          if (key === 'Enter' && (metaKey || ctrlKey)) currentTarget.form?.requestSubmit()
        }}
      />
      <div className="row">
        <div className="grow" id={id}>
          {error ? <ErrorText error={error} /> : <p className="hint">One entry, several, or a whole file.</p>}
        </div>
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" type="submit">
          Save
        </Button>
      </div>
    </form>
  )
}
