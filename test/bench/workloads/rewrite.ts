import { messagesOf } from '../../support/follow.ts'
import { type Call, lastOf } from '../call.ts'
import { Flotilla } from '../flotilla.ts'
import type { FlashAttention, Setup } from '../plan.ts'
import { fastest, probe, WRITING } from '../probe.ts'
import { grammarOf, profileOf, samplingOf } from '../profile.ts'
import { figure, flashNote, type Row, type Workload } from '../report.ts'
import { FILE, type Form, rewriteTask } from '../rewrite-task.ts'
import { Server } from '../server.ts'

interface Run extends Call {
  name: string
  /** How many lines it wrote, and how many of the wanted ones are among them. */
  lines: number
  right: number
}

/**
 * A `write` call that the model really samples, greedily and under the generic profile's grammar. The server
 * guesses by token ids, which match only where the prompt spells the file as the call does, so it gets that form.
 */
export const rewrite: Workload = {
  perModel: false,
  async run(plan) {
    const { model, lines, probeTokens, maxTokens } = plan.sizes.rewrite
    const setup: Setup = { model, server: plan.server, threads: plan.threads, slots: 1, window: 2048 }
    const { text, prompts, wanted } = rewriteTask(lines)
    const options = { tools: ['write'], files: { [FILE]: text } }
    const profile = await profileOf(model)

    async function flashAttention(): Promise<Record<'ours' | 'theirs', { flashAttention: FlashAttention }>> {
      const [only, other] = plan.flashAttention
      if (only && !other) return { ours: { flashAttention: only }, theirs: { flashAttention: only } }
      const settings = { max_output: probeTokens }
      const measured = await probe(plan, setup, [prompts.escaped], { ...options, settings })
      return { ours: fastest(measured.flotilla, WRITING), theirs: fastest(measured.server, WRITING) }
    }
    const flash = await flashAttention()

    /** `json` holds the call's arguments. */
    function runOf(name: string, call: Call, json: string): Run {
      const written = new Set(json.split(/\\n|\n|"/))
      return {
        ...call,
        name,
        lines: json.split(/\\n|\n/).length,
        right: wanted.filter((line) => written.has(line)).length,
      }
    }

    async function onFlotilla(form: Form, speculation: boolean) {
      const flash_attention = flash.ours.flashAttention
      const settings = {
        speculation,
        flash_attention,
        max_turns: 1,
        max_output: maxTokens,
        context_lines: false,
      }
      await using flotilla = await Flotilla.open(setup, { ...options, settings })
      const task = await flotilla.start(prompts[form])
      const call = lastOf(task.calls)
      const json = JSON.stringify(lastOf(messagesOf(task.session, 'assistant')).calls)
      return {
        run: runOf(`Flotilla, ${speculation ? 'speculation' : 'plain'}, ${form}`, call, json),
        ids: flotilla.conversation(task).tokens.slice(0, call.input),
        grammar: grammarOf(profile, task.session),
      }
    }

    const { run: escaped, ids, grammar } = await onFlotilla('escaped', true)
    const { run: asRead } = await onFlotilla('as read', true)
    const { run: oursPlain } = await onFlotilla('as read', false)

    async function onServer(name: string, args: string[]): Promise<Run> {
      await using server = await Server.open(setup, flash.theirs.flashAttention, args)
      const reply = await server.complete(ids, { ...samplingOf(profile), grammar, n_predict: maxTokens })
      return runOf(`server, ${name}`, reply, reply.text)
    }

    const serverPlain = await onServer('plain', [])
    // Its default lengths: no others that were tried were faster.
    const ngrams = await onServer('n-grams', ['--spec-type', 'ngram-simple'])

    const runs = [escaped, asRead, oursPlain, serverPlain, ngrams]
    function row(form: Form, ours: Run, others: Run[], atLeast: number): Row {
      const best = lastOf(others.toSorted((a, b) => a.tokensPerSecond - b.tokensPerSecond))
      return {
        measure: `rewriting, ${form}`,
        unit: 'tokens/s',
        flotilla: ours.tokensPerSecond,
        against: [best.name, best.tokensPerSecond],
        target: { atLeast },
      }
    }
    return {
      rows: [
        row('as read', asRead, [oursPlain, serverPlain], 1.5),
        row('escaped', escaped, [ngrams], 0.95),
        // The two sides must have written the same file, or their speeds cannot be compared.
        {
          measure: 'right, worst escaped run',
          unit: 'lines',
          flotilla: Math.min(escaped.right, serverPlain.right, ngrams.right),
          against: ['of', lines],
          target: { atLeast: 0.9 },
        },
        // From the file as read the model may skip lines, which changes no speed. A loop would be easy to guess.
        {
          measure: 'right, as read',
          unit: 'lines',
          flotilla: asRead.right,
          against: ['written', asRead.lines],
          target: { atLeast: 0.9 },
        },
      ],
      notes: [
        flashNote(flash.ours, flash.theirs),
        ...runs.map(
          ({ name, output, tokensPerSecond, right }) =>
            `${name}: ${output} tokens at ${figure(tokensPerSecond)} a second, ${right} lines right`,
        ),
      ],
      details: { flash, runs },
    }
  },
}
