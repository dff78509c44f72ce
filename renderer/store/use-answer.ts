import { useEffect, useState } from 'react'
import type { Command, Reply, ResultOf } from '../../shared/commands.ts'
import { send } from './bridge.ts'

/** The answer to a command, asked again when it or `revision` changes. The last answer stays until the next comes. */
export function useAnswer<C extends Command>(
  command: C,
  revision?: unknown,
): Reply<ResultOf<C['type']>> | null {
  const [reply, setReply] = useState<Reply<ResultOf<C['type']>> | null>(null)
  const text = JSON.stringify(command)

  // biome-ignore lint/correctness/useExhaustiveDependencies: `text` stands for the command
  useEffect(() => {
    let wanted = true
    void send(command).then((answer) => wanted && setReply(answer))
    return () => {
      wanted = false
    }
  }, [text, revision])

  return reply
}
