/** The model's part of a recap: what it is shown, and which of its sentences are kept. */

import { callSubject } from '../../shared/call-subject.ts'
import type { Message, ToolCall } from '../../shared/messages.ts'
import { isClean } from '../../shared/outcome.ts'
import { oneLine } from '../workspace/excerpt.ts'
import type { Work } from './unseen-work.ts'

export const ACCOUNT_SYSTEM =
  "You summarise an agent's work log in plain English. Use only what the log says. No lists and no code."
export const MAX_ACCOUNT_TOKENS = 80

const MAX_STEPS = 8
const MAX_SENTENCES = 2
const MAX_SENTENCE_CHARS = 300

const FILE_NAME = /[\w./-]*\w\.[a-z]\w{0,4}\b/gi
/** It may well hold words such as "pass", and claims nothing. */
const REQUEST_ALONE = /^You asked(?!.*(?:[,;]|\b(?:and|which|I|agent)\b))/
const CHECK_VERDICT = /\b(pass(es|ed|ing)?|green|verified|confirmed)\b/i
const SUCCESS =
  /\b(succe\w+|complete[sd]?|finished|done|fixed|resolved|solved|works|working|correct(ly|ed)?|ensur\w+|now)\b/i
const CHANGE =
  /\b(fixed|edited|changed|modified|updated|added|created|wrote|rewrote|removed|deleted|renamed|replaced|implemented|corrected)\b/i

/**
 * The last task in a few hundred tokens. Null when the model did nothing that could be told.
 * The `request` of a task that was resumed begins before its own messages.
 */
export function digestOf({ messages, outcome }: Work, request: Message[]): string | null {
  const calls = new Map<string, ToolCall>()
  const steps: string[] = []
  let answer = ''
  for (const message of messages) {
    if (message.role === 'assistant') {
      for (const call of message.calls) calls.set(call.id, call)
      answer = message.text
    } else if (message.role === 'tool') {
      const call = calls.get(message.callId)
      const end = message.status === 'ok' ? '' : ' (did not work)'
      steps.push(`- ${message.name} ${call ? oneLine(callSubject(call), 60) : ''}${end}`)
    }
  }
  // The answer of a task that went wrong is where the false claims are.
  const told = isClean(outcome) ? oneLine(answer, 500) : ''
  if (steps.length === 0 && told === '') return null
  return [
    `Request: ${oneLine(request.map(({ text }) => text).join(' '), 300)}`,
    steps.length > 0 && `Steps:\n${[...new Set(steps)].slice(-MAX_STEPS).join('\n')}`,
    told && `Answer: ${told}`,
    `\nIn two short sentences, say what was asked and what the agent ${told ? 'did or found' : 'tried'}. Begin with "You asked".`,
  ]
    .filter(Boolean)
    .join('\n')
}

/** Keeps whole sentences, and none that claims what the log does not bear out. It can be empty. */
export function tidyAccount(reply: { text: string; whole: boolean }, work: Work, digest: string): string {
  const { outcome, changed, commands } = work
  const checked = outcome.outcome === 'completed' && outcome.check?.met === true
  const known = digest.toLowerCase()
  const borneOut = (sentence: string): boolean => {
    if (sentence.match(FILE_NAME)?.some((name) => !known.includes(name.toLowerCase()))) return false
    if (REQUEST_ALONE.test(sentence)) return true
    if (!checked && CHECK_VERDICT.test(sentence)) return false
    if (!isClean(outcome) && SUCCESS.test(sentence)) return false
    return changed.length + commands > 0 || !CHANGE.test(sentence)
  }
  const paragraph = reply.text.trim().split(/\n\s*\n|\n\s*(?:[-*]|\d+\.) |```/, 1)[0] ?? ''
  const sentences = paragraph
    .replace(/\*\*|`/g, '')
    .replace(/\s+/g, ' ')
    .split(/(?<=[.!?]["”]?) (?=\p{Lu})/u)
  const whole = sentences.filter(
    (sentence, index) =>
      /\p{L}.*[.!?]["”]?$/u.test(sentence) &&
      sentence.length <= MAX_SENTENCE_CHARS &&
      (reply.whole || index < sentences.length - 1),
  )
  return [...new Set(whole)].slice(0, MAX_SENTENCES).filter(borneOut).join(' ')
}
