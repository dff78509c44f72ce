/** A session as a file: Markdown to read, JSON to process. */

import { describeAttachment } from '../../shared/attachments.ts'
import { callSubject } from '../../shared/call-subject.ts'
import { applyToCalls, type BreakCause, NO_CALLS } from '../../shared/calls.ts'
import type { CallSource, LoggedEvent } from '../../shared/events.ts'
import { DEED_WORDS } from '../../shared/hooks.ts'
import { describeCheck } from '../../shared/limits.ts'
import type { Message } from '../../shared/messages.ts'
import { describeOutcome } from '../../shared/outcome.ts'
import { describeRewind } from '../../shared/review.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import { EMPTY_SESSION } from '../../shared/session-state.ts'
import { shownMessages } from '../../shared/shown-messages.ts'
import { applyToTranscript, type TranscriptItem, waitingItems } from '../../shared/transcript.ts'
import type { UsageRow } from '../../shared/usage.ts'
import { fenced, inertMarkdown } from './inert-markdown.ts'

type PromptStatus = 'queued' | 'started' | 'completed' | 'cancelled' | 'discarded'

interface CallExport {
  call_id: string
  step: number
  recorded_at: string
  source: CallSource
  model: string
  input: number | null
  cached: number | null
  output: number | null
  first_token_ms: number | null
  tokens_per_second: number | null
  reusable: number | null
  cause: BreakCause | null
  overclaimed: boolean
}

export interface SessionExport {
  id: string
  title: string
  project: string | null
  parent: string | null
  kind: string
  created_at: string
  usage: UsageRow[]
  calls: CallExport[]
  prompts: { id: string; text: string; status: PromptStatus }[]
  /** Those of the transcript, earlier conversations included. `events` has the side branches too. */
  messages: Message[]
  events: LoggedEvent[]
}

export function exportJson(id: string, events: LoggedEvent[]): SessionExport {
  const { title, project, parent, kind, createdAt, usage } = events.reduce(applyToSession, EMPTY_SESSION)
  const messages = shownMessages(events).map(({ message }) => message)
  return {
    id,
    title,
    project,
    parent,
    kind,
    created_at: new Date(createdAt).toISOString(),
    usage,
    calls: callsOf(events),
    prompts: promptsOf(events),
    messages,
    events,
  }
}

function callsOf(events: LoggedEvent[]): CallExport[] {
  return events.reduce(applyToCalls, NO_CALLS).records.map((call) => ({
    call_id: call.id,
    step: call.step,
    recorded_at: new Date(call.at).toISOString(),
    source: call.source,
    model: call.model,
    input: call.input,
    cached: call.cached,
    output: call.output,
    first_token_ms: call.firstTokenMs,
    tokens_per_second: call.tokensPerSecond,
    reusable: call.reusable,
    cause: call.cause,
    overclaimed: call.overclaimed,
  }))
}

function promptsOf(events: LoggedEvent[]): SessionExport['prompts'] {
  const prompts = new Map<string, SessionExport['prompts'][number]>()
  for (const event of events) {
    const prompt = 'promptId' in event ? prompts.get(event.promptId) : undefined
    if (event.type === 'prompt-queued')
      prompts.set(event.promptId, { id: event.promptId, text: event.text, status: 'queued' })
    else if (prompt && event.type === 'prompt-cancelled')
      prompt.status = event.discarded ? 'discarded' : 'cancelled'
    else if (prompt && event.type !== 'prompt-steered') prompt.status = 'started'
    else if (event.type === 'task-ended') {
      for (const started of prompts.values().filter(({ status }) => status === 'started')) {
        started.status = event.outcome === 'cancelled' ? 'cancelled' : 'completed'
      }
    }
  }
  return [...prompts.values()]
}

export function exportMarkdown(events: LoggedEvent[]): string {
  const { title, project, createdAt, notes } = events.reduce(applyToSession, EMPTY_SESSION)
  const items = events.reduce<readonly TranscriptItem[]>(applyToTranscript, []).concat(waitingItems(notes))
  const facts = [project && `Project: ${project}`, `Started: ${new Date(createdAt).toISOString()}`]
  const sections = items.map(
    (item, index) =>
      (opensReply(item, items[index - 1]) ? '## Agent\n\n' : '') + inertMarkdown(sectionOf(item)),
  )
  return `${[...[`# ${title}`, ...facts].filter((line) => line !== null).map(inertMarkdown), ...sections].join('\n\n')}\n`
}

function opensReply(item: TranscriptItem, previous: TranscriptItem | undefined): boolean {
  return previous?.kind === 'prompt' && item.kind !== 'prompt'
}

function sectionOf(item: TranscriptItem): string {
  const quoted = (label: string, text: string): string => `**${label}** ${text}`.replace(/^/gm, '> ')
  switch (item.kind) {
    case 'prompt':
      return [
        `## ${item.reminder ? 'Reminder' : 'You'}`,
        item.text,
        item.attachments && `**Attached:** ${item.attachments.map(describeAttachment).join(', ')}`,
      ]
        .filter(Boolean)
        .join('\n\n')
    case 'user-note':
      return quoted('Your note:', item.text)
    case 'text':
      return item.text
    case 'thought':
      return quoted('Thought:', item.text)
    case 'note':
      return quoted('Note to the model:', item.text)
    case 'reading':
      return quoted('Given to the model:', item.text)
    case 'hook':
      return quoted(`Hook ${item.hook} ${DEED_WORDS[item.action]}:`, item.message)
    case 'notice':
      return quoted('Notice:', item.text)
    case 'report':
      return quoted('Report:', item.text)
    case 'outcome':
      return quoted(`Task ${item.outcome.outcome}:`, describeOutcome(item.outcome))
    case 'check':
      return quoted(
        `Done ${describeCheck(item.run)}:`,
        `${item.command}\n${item.run?.output ?? ''}`.trimEnd(),
      )
    case 'compaction':
      return quoted('Compacted:', item.summary)
    case 'rewind':
      return `*${describeRewind(item)}*`
    case 'fresh-start':
      return '---\n\n*Fresh start*'
    case 'tool': {
      const { call, result } = item
      const head = `**${call.name || 'broken call'}** (${result?.summary ?? result?.status ?? 'running'})`
      const body = [callSubject(call), result?.diff?.patch ?? result?.text].filter(Boolean).join('\n\n')
      return `${head}\n\n${fenced(body, result?.diff ? 'diff' : '')}`
    }
  }
}
