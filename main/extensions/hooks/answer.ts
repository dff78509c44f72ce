/** What a hook printed, as the things that it wants done. */
import { z } from 'zod'
import { ACTIONS_AT, type Hook, type HookAction } from '../../../shared/hooks.ts'

export interface Wish {
  action: HookAction
  message: string
}

const MAX_MESSAGE_CHARS = 4000
const MAX_WISHES = 10
/** They leave the verdict to the rules and the mode. */
const NO_WISH = ['allow', 'continue', 'none']
const FORM = '{"action": "…", "message": "…"}'

const answerSchema = z.union([
  z.object({ action: z.string(), message: z.string().nullish(), reason: z.string().nullish() }),
  z.strictObject({}).transform(() => ({ action: 'none', message: null, reason: null })),
])

/** Throws what is wrong, in words that follow "It". */
export function readAnswer(output: string, { event, required }: Pick<Hook, 'event' | 'required'>): Wish[] {
  const text = output.trim()
  if (text === '') return []
  const last = text.slice(text.lastIndexOf('\n') + 1).trim()
  const json = parsed(text) ?? parsed(last)
  if (json === undefined) {
    // A program such as a formatter just talks. What looks like an answer is never passed over.
    if (!required && !/^\s*(\{|\[\s*\{)|"action"/m.test(text)) return []
    throw new Error(`printed something that is not JSON: ${last.slice(0, 200)}`)
  }
  const { data } = z.array(answerSchema).max(MAX_WISHES).safeParse([json].flat())
  if (!data) throw new Error(`answered in another form than ${FORM}, or a list of up to 10 of them.`)
  return data.flatMap(({ action: written, message, reason }): Wish[] => {
    if (NO_WISH.includes(written.toLowerCase())) return []
    const action = ACTIONS_AT[event].find((each) => each === written.toLowerCase())
    if (action === undefined)
      throw new Error(
        `answered "${written.slice(0, 40)}", and ${event} takes ${ACTIONS_AT[event].join(', ')}.`,
      )
    const said = (message ?? reason ?? '').trim().slice(0, MAX_MESSAGE_CHARS).toWellFormed()
    if (said === '' && (action === 'notify' || action === 'steer'))
      throw new Error(`answered "${action}" with no message.`)
    return [{ action, message: said || 'It gave no reason.' }]
  })
}

function parsed(text: string): unknown {
  try {
    return /^[{[]/.test(text) ? JSON.parse(text) : undefined
  } catch {
    return undefined
  }
}
