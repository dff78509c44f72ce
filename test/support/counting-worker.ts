/**
 * The real worker and sampler, noting how many tokens each pass gave and whether the slot held exactly the
 * reply. Random weights copy nothing, so the reply before, with faults, is slipped in as a text to guess from.
 */
import { appendFileSync } from 'node:fs'
import { sampleFromModel } from '../../main/engine/local/sampler.ts'
import { serve } from '../../main/engine/local/serve.ts'
import { Payoff } from '../../main/engine/local/speculation/payoff.ts'

/** The real one goes by the clock, and may give up on a tiny model before any guess was right. */
class AlwaysGuess extends Payoff {
  override draftLength(): number {
    return 7
  }
}

let before = ''
let reply = ''

serve(async function* (input) {
  if (input.written.length === 0) [before, reply] = [reply, '']
  const expected = [...input.sequence.contextTokens, ...input.lead]
  const hint = { id: '', role: 'user', source: 'note', text: before.replace(/(.{90})./gsu, '$1#') } as const
  const request = { ...input.request, messages: [...input.request.messages, hint] }
  const decode = input.loaded.vocabulary.decoder()
  for await (const tokens of sampleFromModel({ ...input, request, payoff: new AlwaysGuess() })) {
    expected.push(...tokens)
    reply += tokens.map(decode).join('')
    const exact = String(input.sequence.contextTokens) === String(expected.slice(0, -1))
    appendFileSync(`${process.env.REPLAY_SCRIPTS}.passes`, `${exact ? tokens.length : 'wrong'}\n`)
    yield tokens
  }
})
