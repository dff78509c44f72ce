import { spawn } from 'node:child_process'
import { availableParallelism } from 'node:os'
import { lastOf } from '../call.ts'
import { type Conversation, Flotilla } from '../flotilla.ts'
import { setupOf } from '../plan.ts'
import { profileOf, samplingOf } from '../profile.ts'
import type { Workload } from '../report.ts'
import { Server } from '../server.ts'

const SPIN = 'for (const parent = process.ppid; process.ppid === parent; ) for (let i = 0; i < 1e8; i++);'

/** Stands in for a build: processes that each keep a core busy, until disposed of or orphaned. */
function startBuild(jobs: number): Disposable {
  const children = Array.from({ length: jobs }, () =>
    spawn(process.execPath, ['-e', SPIN], { stdio: 'ignore' }),
  )
  return {
    [Symbol.dispose]() {
      for (const child of children) child.kill('SIGKILL')
    },
  }
}

/** One session writes on the dense model, while a build has half the cores that the threads were counted for. */
export const busy: Workload = {
  perModel: false,
  async run(plan) {
    const setup = setupOf(plan, 'dense')
    const left = Math.max(1, plan.threads >> 1)
    const jobs = Math.max(1, availableParallelism() - left)
    const flash_attention = plan.flashAttention[0] ?? 'off'
    const settings = {
      flash_attention,
      speculation: false,
      max_turns: 1,
      max_output: plan.sizes.decoding.tokens,
    }
    const sampling = samplingOf(await profileOf(setup.model))

    async function onFlotilla(): Promise<Conversation> {
      await using flotilla = await Flotilla.open(setup, { tools: ['read'], settings })
      await flotilla.start('Explain what this project does.')
      using _build = startBuild(jobs)
      return flotilla.conversation(await flotilla.start('Find the slowest test.'))
    }
    const conversation = await onFlotilla()

    async function onServer(threads: number): Promise<number> {
      await using server = await Server.open({ ...setup, threads }, flash_attention)
      await server.complete(conversation.opening, { n_predict: 1 })
      using _build = startBuild(jobs)
      return lastOf(await server.replay(conversation, sampling)).tokensPerSecond
    }

    const flotilla = lastOf(conversation.calls).tokensPerSecond
    const speed = { measure: 'decoding beside a build', unit: 'tokens/s', flotilla }
    return {
      rows: [
        { ...speed, against: ['server', await onServer(plan.threads)], target: { atLeast: 0.95 } },
        { ...speed, against: [`server, ${left} thread(s)`, await onServer(left)] },
      ],
      notes: [`${jobs} busy process(es), flash attention ${flash_attention}`],
    }
  },
}
