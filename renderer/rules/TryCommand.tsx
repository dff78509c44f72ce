import { type ReactNode, useEffect, useState } from 'react'
import type { Reply } from '../../shared/commands.ts'
import type { Trial } from '../../shared/rules.ts'
import { send } from '../store/bridge.ts'
import { useApp, useStore } from '../store/store.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { baseName } from '../ui/paths.ts'
import { VerdictTag } from './VerdictTag.tsx'

const TYPING_MS = 150

export function TryCommand(): ReactNode {
  const rules = useApp((app) => app.settings.rules)
  const project = useStore(({ view, chosenProject }) => view?.state.project ?? chosenProject)
  const [command, setCommand] = useState('')
  const [reply, setReply] = useState<Reply<Trial> | null>(null)

  // biome-ignore lint/correctness/useExhaustiveDependencies: the verdict is asked for again when the rules change
  useEffect(() => {
    if (command.trim() === '') return setReply(null)
    let current = true
    const timer = setTimeout(async () => {
      const answer = await send({ type: 'rules.try', command, project })
      if (current) setReply(answer)
    }, TYPING_MS)
    return () => {
      current = false
      clearTimeout(timer)
    }
  }, [command, project, rules])

  return (
    <section>
      <h3>Try a command</h3>
      <input
        className="input rule-code"
        aria-label="Command to try"
        placeholder="npm test && git push --force"
        spellCheck={false}
        maxLength={10_000}
        value={command}
        onChange={(event) => setCommand(event.target.value)}
      />
      <div className="rule-result" role="status" aria-label="Verdict">
        {reply === null && (
          <p className="hint">It is judged{project && ` as in ${baseName(project)}`}, and never run.</p>
        )}
        {reply?.ok === false && <ErrorText error={reply.error.message} />}
        {reply?.ok && (
          <>
            <VerdictTag verdict={reply.value.verdict} />
            <div className="grow">
              <p>{reply.value.why}</p>
              <p className="rule-commands">
                {reply.value.commands.map((text) => (
                  <code key={text} className="truncate">
                    {text}
                  </code>
                ))}
              </p>
            </div>
          </>
        )}
      </div>
    </section>
  )
}
