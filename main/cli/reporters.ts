import type { LoggedEvent, Progress } from '../../shared/events.ts'
import { describeDeed } from '../../shared/hooks.ts'
import type { ToolCall } from '../../shared/messages.ts'
import { describeOutcome, isClean } from '../../shared/outcome.ts'
import { NO_SANDBOX, type SandboxReport } from '../../shared/sandbox.ts'
import { addTokens, NO_TOKENS } from '../../shared/usage.ts'
import { IMAGE_STEPS, whichImage } from '../../shared/vision.ts'
import { counted } from '../../shared/wording.ts'
import type { Worktree } from '../../shared/worktree.ts'
import type { TaskResult } from '../fleet/task-result.ts'
import {
  checkLine,
  compactionLine,
  givenLine,
  printable,
  printableJson,
  readingLine,
  sandboxLine,
  toolLine,
} from './plain-text.ts'

/** How `run` tells of its task. */
export interface Reporter {
  /** An event of the session, or an ask of one of its descendants. */
  event(event: LoggedEvent, session: string): void
  progress(progress: Progress | null): void
  result(result: TaskResult, worktree: Worktree | null): void
}

function reportFailure({ outcome }: TaskResult): void {
  if (!isClean(outcome)) process.stderr.write(`flotilla: ${printable(describeOutcome(outcome))}\n`)
}

export function jsonReporter(session: string): Reporter {
  const print = (line: object): void => void process.stdout.write(`${printableJson(line)}\n`)
  return {
    event: ({ type, ...rest }, of) => print({ type, session: of, ...rest }),
    progress: () => undefined,
    result(result, worktree) {
      const { outcome, text, usage } = result
      const { input, cached, output } = usage.reduce(addTokens, NO_TOKENS)
      reportFailure(result)
      print({
        type: 'result',
        session,
        outcome: outcome.outcome,
        stopped_by: ('stoppedBy' in outcome && outcome.stoppedBy) || null,
        ...('hook' in outcome && { hook: outcome.hook, reason: outcome.reason }),
        error: outcome.outcome === 'failed' ? outcome.error.message : null,
        check: (outcome.outcome === 'completed' && outcome.check) || null,
        text,
        ...(worktree && { worktree: { folder: worktree.folder, branch: worktree.branch } }),
        usage: { input, cached, output },
        usage_by_source: usage.map(({ cacheWrite, ...row }) => ({ ...row, cache_write: cacheWrite })),
      })
    },
  }
}

/** The answer goes to standard output, and all else to standard error, its lines through `say`. */
export function textReporter(session: string, say: (line: string) => void): Reporter {
  const { stdout, stderr } = process
  const calls = new Map<string, ToolCall>()
  let check = ''
  let statusShown = false
  let sandboxTold = false
  const status = (text: string): void => {
    if (stderr.isTTY && (text || statusShown)) stderr.write(`\r\x1b[K${printable(text)}`)
    statusShown = text !== ''
  }
  const line = (text: string): void => {
    status('')
    say(text)
  }
  return {
    event(event) {
      if (event.type === 'engine-ready') line(`Session ${session} on ${event.model}`)
      if (event.type === 'engine-notice') line(event.text)
      if (event.type === 'hook-acted') line(`▸ ${describeDeed(event)}`)
      if (event.type === 'child-ended') line(`▸ child ${event.child} ended`)
      const sandbox = sandboxOf(event)
      if (sandbox && !sandboxTold) line(sandboxLine(sandbox))
      sandboxTold ||= sandbox !== undefined
      if (event.type === 'check-started') check = event.command
      // With no terminal, an ask is refused unseen.
      if (
        event.type === 'ask-opened' &&
        event.ask.kind === 'approval' &&
        event.ask.why.includes(NO_SANDBOX)
      ) {
        if (!sandboxTold && !process.stdin.isTTY) line(event.ask.why)
        sandboxTold = true
      }
      if (event.type === 'check-ended') line(checkLine(check, event))
      if (event.type === 'compacted') line(compactionLine(event))
      if (event.type !== 'message' || event.carried) return
      const { message } = event
      if (message.role === 'user' && message.given) line(givenLine(message.given))
      if (message.role === 'assistant' && message.calls.length > 0) {
        for (const call of message.calls) calls.set(call.id, call)
        if (message.text) line(message.text)
      }
      if (message.role === 'user' && message.reading) line(readingLine(message.reading))
      const call = message.role === 'tool' && calls.get(message.callId)
      if (call) line(toolLine(call, message))
    },
    progress: (progress) => status(progress ? progressText(progress) : ''),
    result(result, worktree) {
      status('')
      if (result.text) stdout.write(`${stdout.isTTY ? printable(result.text) : result.text}\n`)
      if (worktree?.news?.type === 'set-up-failed') line(worktree.news.output.trimEnd())
      if (worktree?.phase === 'ready') {
        line(`The work is in ${worktree.folder}, on the branch ${worktree.branch}.`)
        line(`To take it into the project: flotilla worktree apply ${session}`)
      }
      reportFailure(result)
    },
  }
}

function sandboxOf(event: LoggedEvent): SandboxReport | undefined {
  if (event.type === 'check-ended') return event.sandbox
  return event.type === 'message' && event.message.role === 'tool' ? event.message.sandbox : undefined
}

function progressText(progress: Progress): string {
  switch (progress.phase) {
    case 'loading':
      return `Loading the model… ${progress.fraction === null ? '' : `${Math.round(progress.fraction * 100)}%`}`
    case 'waiting':
      return 'Waiting for a slot…'
    case 'memory':
      return 'Waiting for memory…'
    case 'battery':
      return 'Paused on battery…'
    case 'queued':
      return 'Waiting for another child to finish…'
    case 'children':
      return `Waiting for ${counted(progress.count, 'child', 'children')}…`
    case 'reading':
      return `Reading… ${progress.total === null ? '' : `${progress.done} of ${progress.total} tokens`}`
    case 'generating':
      return `Writing… ${progress.tokens} tokens`
    case 'spend':
      return 'Waiting for room under the ceiling…'
    case 'worktree':
      return 'Making the worktree…'
    case 'set-up':
      return `Setting up… ${progress.output.trimEnd().split('\n').at(-1)?.slice(0, 60)}`
    case 'image':
      return `${IMAGE_STEPS[progress.step]}… ${whichImage(progress)}`
    case 'mcp':
      return 'Starting MCP servers…'
    case 'compacting':
      return 'Compacting…'
    case 'check':
      return 'Running the check…'
    case 'tool':
      return 'Running…'
  }
}
