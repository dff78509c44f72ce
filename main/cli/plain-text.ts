import { describeAttachment } from '../../shared/attachments.ts'
import type { Given } from '../../shared/briefing.ts'
import { callSubject } from '../../shared/call-subject.ts'
import { revealControls } from '../../shared/hidden-characters.ts'
import { describeDeed } from '../../shared/hooks.ts'
import { type CheckRun, describeCheck } from '../../shared/limits.ts'
import type { ToolCall, ToolResult } from '../../shared/messages.ts'
import { describeOutcome } from '../../shared/outcome.ts'
import { describeRewind } from '../../shared/review.ts'
import { OBSTACLE_LABELS, type SandboxReport } from '../../shared/sandbox.ts'
import type { TranscriptItem } from '../../shared/transcript.ts'
import type { Reading } from '../../shared/vision.ts'

/** Model output and file contents must not be able to steer the terminal. */
export function printable(text: string): string {
  return revealControls(text.replaceAll('\r\n', '\n').replaceAll('\r', '\\u{d}'))
}

/** The same value, with escapes for the controls that JSON allows as they are and a terminal obeys. */
export function printableJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

export function toolLine(call: ToolCall, result: ToolResult | null): string {
  const subject = callSubject(call).split('\n', 1)[0]
  const end = result && (result.summary ?? result.status) + sandboxWords(result.sandbox)
  return `▸ ${[call.name || 'broken call', subject].filter(Boolean).join(' ')}${end ? ` (${end})` : ''}`
}

/** Only what differs from one command to the next. `sandboxLine` says the rest. */
function sandboxWords(report: SandboxReport | undefined): string {
  if (report?.obstacle) return `, sandbox: ${OBSTACLE_LABELS[report.obstacle].toLowerCase()}`
  return report?.on === false && report.cause === 'requested' ? ', outside the sandbox' : ''
}

export function sandboxLine(report: SandboxReport): string {
  return report.on || report.cause === 'requested' ? 'The sandbox is on.' : report.why
}

export function checkLine(command: string, run: CheckRun | null): string {
  return `▸ ${describeCheck(run)}: ${command}`
}

export function compactionLine({ before, after }: { before: number; after: number }): string {
  return `▸ compacted from ${before} to ${after} tokens`
}

export function readingLine({ name, by }: Reading): string {
  return `▸ image ${name} (${by.length > 0 ? `read by ${by.join(' and ')}` : 'not read'})`
}

export function givenLine({ sort, summary, tokens }: Given): string {
  return `▸ ${sort}: ${summary} (about ${tokens} tokens)`
}

export function itemText(item: TranscriptItem): string {
  const indented = (text: string): string => text.trimEnd().replace(/^/gm, '    ')
  switch (item.kind) {
    case 'prompt':
      return [
        item.reminder && '[reminder]',
        item.text !== '' && item.text.replace(/^/gm, '> '),
        ...(item.attachments ?? []).map((attachment) => `[attached: ${describeAttachment(attachment)}]`),
      ]
        .filter(Boolean)
        .join('\n')
    case 'user-note':
      return `[your note] ${item.text}`
    case 'note':
      return item.given
        ? `${givenLine(item.given)}\n${indented(item.text)}`
        : `[note to the model] ${item.text}`
    case 'reading':
      return `${readingLine(item)}\n${indented(item.text)}`
    case 'hook':
      return `▸ ${describeDeed(item)}`
    case 'notice':
      return `[${item.text}]`
    case 'report':
      return `▸ report\n${indented(item.text)}`
    case 'rewind':
      return `[${describeRewind(item)}]`
    case 'fresh-start':
      return '[fresh start]'
    case 'thought':
      return `▸ thought\n${indented(item.text)}`
    case 'text':
      return item.text
    case 'tool': {
      const body = item.result?.diff?.patch ?? item.result?.text
      return toolLine(item.call, item.result) + (body ? `\n${indented(body)}` : '')
    }
    case 'check':
      return checkLine(item.command, item.run) + (item.run?.output ? `\n${indented(item.run.output)}` : '')
    case 'compaction':
      return `${compactionLine(item)}\n${indented(item.summary)}`
    case 'outcome':
      return `[${item.outcome.outcome}] ${describeOutcome(item.outcome)}`
  }
}
