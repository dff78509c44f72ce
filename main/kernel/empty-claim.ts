import type { Message } from '../../shared/messages.ts'

const CLAIM =
  /^I(?: have|'ve)? (?:fixed|added|changed|updated|edited|renamed|deleted|removed|created|wrote|written|implemented)\b/
/** Calls that are known to leave every file as it is. */
const LOOKING = ['read', 'search', 'look', 'query']

/** Whether the last reply says that it changed something, in a session that has only looked. It is told so once. */
export function isEmptyClaim(messages: Message[]): boolean {
  const mayHaveChanged = messages.some((message) =>
    message.role === 'tool'
      ? !LOOKING.includes(message.name) && (message.status === 'ok' || message.name === 'shell')
      : message.role === 'user' && (message.about === 'summary' || message.about === 'claim'),
  )
  return !mayHaveChanged && CLAIM.test(messages.at(-1)?.text ?? '')
}
