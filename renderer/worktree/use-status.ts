import { useEffect, useState } from 'react'
import type { Reply } from '../../shared/commands.ts'
import type { WorktreeStatus } from '../../shared/worktree.ts'
import { send } from '../store/bridge.ts'

/** A worktree's status, asked for again when `cause` changes and when the user returns to the window. */
export function useStatus(session: string, cause?: unknown): Reply<WorktreeStatus> | null {
  const [reply, setReply] = useState<Reply<WorktreeStatus> | null>(null)
  // biome-ignore lint/correctness/useExhaustiveDependencies: `cause` is only a reason to ask again
  useEffect(() => {
    let asked = 0
    async function ask(): Promise<void> {
      const turn = ++asked
      const answer = await send({ type: 'worktree.status', session })
      if (turn === asked) setReply(answer)
    }
    void ask()
    window.addEventListener('focus', ask)
    return () => {
      asked += 1
      window.removeEventListener('focus', ask)
    }
  }, [session, cause])
  return reply
}
