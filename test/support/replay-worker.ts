/** The real worker, with a script choosing each next token. The tokens are still evaluated, entered and parsed. */
import { readFileSync } from 'node:fs'
import type { Token } from 'node-llama-cpp'
import type { SamplerInput } from '../../main/engine/local/sampler.ts'
import { serve } from '../../main/engine/local/serve.ts'

const TAG = /(⟦[\s\S]*?⟧|<\/?(?:think|tool_call)>|<\|[\w"]+\|?>|<\w+\|>)/

/** Tags are the model's own tokens, and ⟦…⟧ is spelled out. The rest is cut as no tokeniser would cut it. */
function tokensOf(reply: string, { vocabulary }: SamplerInput['loaded']): Token[] {
  return reply.split(TAG).flatMap((part, index) => {
    if (part.startsWith('⟦')) return vocabulary.encode(vocabulary.shield(part.slice(1, -1)))
    const pieces = index % 2 === 1 ? [part] : (part.match(/[\s\S]{1,5}/gu) ?? [])
    return pieces.flatMap((piece) => vocabulary.encode(piece))
  })
}

/** In a script, what follows this is written once the engine has closed a thought. */
const CLOSED = '‖'
const closings = new Map<string, number>()

serve(async function* ({ loaded, request, sequence, lead, written, step }) {
  // Scripts are keyed by the conversation's first prompt, and hold its replies in order.
  const scripts = JSON.parse(readFileSync(process.env.REPLAY_SCRIPTS ?? '', 'utf8'))
  const first = request.messages.find((message) => message.role === 'user' && message.source === 'prompt')
  if (written.length > 0) closings.set(request.replyId, (closings.get(request.replyId) ?? 0) + 1)
  const script: string | undefined =
    scripts[first?.text ?? '']?.[request.messages.filter(({ role }) => role === 'assistant').length]
  const reply = script?.split(CLOSED)[closings.get(request.replyId) ?? 0]
  if (reply === undefined) throw new Error(`The script has no more replies to "${first?.text}".`)
  const evaluation = sequence.evaluate(lead, { yieldEogToken: true })
  try {
    let previous: Token | undefined
    for (const token of [...tokensOf(reply, loaded), loaded.model.tokens.eos as Token]) {
      await step(() => evaluation.next(previous))
      yield [token]
      previous = token
    }
  } finally {
    await evaluation.return()
  }
})
