import { type ErrorData, FlotillaError } from '../../shared/errors.ts'
import type { Outcome } from '../../shared/events.ts'
import type { Worktree } from '../../shared/worktree.ts'
import { followTask, type TaskResult } from '../fleet/task-result.ts'
import type { TaskRequest, Update } from '../handover/protocol.ts'
import { resolveDataDir } from '../settings/data-dir.ts'
import { EXIT } from './exit-status.ts'
import { linkToOwner, type OwnerLink } from './owner-link.ts'
import { jsonReporter, type Reporter, textReporter } from './reporters.ts'
import { type RunOptions, taskRequest } from './run-options.ts'
import { STOP_SIGNALS } from './terminal.ts'
import { TerminalAsks } from './terminal-asks.ts'

/** An app that hangs must not make the command deaf to Ctrl+C. */
const STOP_WAIT_MS = 15_000

const APP_GONE: ErrorData = {
  kind: 'interrupted',
  message: 'The Flotilla app ended before this task did. Open the app to go on with it.',
}

interface Accepted {
  session: string
  reporter: Reporter
  resultOf: ReturnType<typeof followTask>
}

/** Runs one task, and returns the exit status. */
export async function run(prompt: string, options: RunOptions): Promise<number> {
  const dataDir = resolveDataDir(options.dataDir)
  const task = await taskRequest(prompt, options, dataDir)
  const owner = await linkToOwner(dataDir)
  try {
    const ended = await follow(owner, task, options.json ? jsonReporter : textReporter)
    return ended.outcome === 'completed' && ended.check?.met === false ? EXIT.stopped : EXIT[ended.outcome]
  } finally {
    await owner.close()
  }
}

function follow(owner: OwnerLink, task: TaskRequest, reporterFor: typeof textReporter): Promise<Outcome> {
  const { promise, resolve, reject } = Promise.withResolvers<Outcome>()
  const asks = new TerminalAsks((answer) => control({ type: 'answer', ...answer }))
  let accepted: Accepted | undefined
  let worktree: Worktree | null = null
  let ended = false

  function finish(result: TaskResult): void {
    ended = true
    asks.close()
    accepted?.reporter.result(result, worktree)
    resolve(result.outcome)
  }

  /** Ends with what has been heard so far, when the owner will say no more. */
  function giveUp(outcome: Outcome): void {
    if (ended) return
    if (accepted === undefined && outcome.outcome === 'failed')
      reject(new Error('The Flotilla app ended before it took the task. Try again.'))
    const heard = accepted?.resultOf({ type: 'task-ended', ...outcome, at: Date.now() })
    finish(heard ?? { outcome, text: '', usage: [] })
  }

  function hear(update: Update | null): void {
    if (update === null) giveUp({ outcome: 'failed', error: APP_GONE })
    else if (update.type === 'refused') {
      const { kind, message } = update.error
      reject(kind === 'internal' ? new Error(message) : new FlotillaError(kind, message))
    } else if (update.type === 'accepted') {
      const { session, promptId, queued } = update
      worktree = update.worktree ?? null
      accepted = {
        session,
        reporter: reporterFor(session, (line) => asks.say(line)),
        resultOf: followTask(promptId),
      }
      if (queued) asks.say(`Session ${session} has other work to do first, so the prompt is queued.`)
    } else if (update.type !== 'done' && accepted && !ended) report(update, accepted)
  }

  function report(
    update: Extract<Update, { type: 'event' | 'progress' }>,
    { session, reporter, resultOf }: Accepted,
  ): void {
    if (update.type === 'progress') {
      if (!asks.asking) reporter.progress(update.progress)
      return
    }
    const { event } = update
    reporter.event(event, update.session)
    if (event.type === 'worktree-changed') worktree = event.worktree
    if (event.type === 'ask-opened') {
      if (!asks.asking) reporter.progress(null)
      asks.open({ session: update.session, child: update.child, ask: event.ask })
    }
    if (event.type === 'ask-closed') asks.withdraw(event.askId, event.answer)
    const result = update.session === session && resultOf(event)
    if (result) finish(result)
  }

  const control = owner.run(task, hear)
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      control({ type: 'stop' })
      setTimeout(() => giveUp({ outcome: 'cancelled' }), STOP_WAIT_MS).unref()
    })
  }
  return promise
}
