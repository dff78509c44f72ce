import type { Json, ToolCall, ToolResult } from '../../shared/messages.ts'
import { repeatedCall } from './notes.ts'
import { TaskStop } from './stop.ts'
import type { Toolbox } from './toolbox.ts'

const MAX_REFUSALS = 4
/** Its whole use is to be asked again. */
const EXEMPT = 'job'

/** Refuses a call that has given the same result twice, with no file changed since. One guard serves one frame of one task. */
export class CallGuard {
  readonly #toolbox: Pick<Toolbox, 'watchFiles'>
  /** `changed` is there once the result has come twice. */
  readonly #seen = new Map<string, { result: string; changed?: () => Promise<boolean> }>()
  #refusals = 0
  #lastRefused = ''

  constructor(toolbox: Pick<Toolbox, 'watchFiles'>) {
    this.#toolbox = toolbox
  }

  /** Gives the call's result, or a refusal in its place. */
  async run(call: ToolCall, run: () => Promise<ToolResult>): Promise<ToolResult> {
    if (call.name.toLowerCase() === EXEMPT) return run()
    const key = `${call.name} ${canonical(call.arguments)}`
    const twice = this.#seen.get(key)?.changed
    if (twice && !(await twice())) {
      this.#refusals += 1
      this.#lastRefused = call.name
      return repeatedCall(call.name, MAX_REFUSALS - this.#refusals)
    }
    if (twice) this.#seen.delete(key)
    const result = await run()
    const { diff, status, text } = result
    if (diff && (diff.created || diff.added + diff.removed > 0)) this.#seen.clear()
    const same = this.#seen.get(key)?.result === text && status !== 'invalid'
    this.#seen.set(key, { result: text, ...(same && { changed: this.#toolbox.watchFiles() }) })
    return result
  }

  /** Throws after the last refusal. */
  check(): void {
    if (this.#refusals >= MAX_REFUSALS)
      throw new TaskStop('loop', `The model kept repeating ${this.#lastRefused} calls that gave nothing new.`)
  }
}

/** The order of the arguments does not make it another call. */
function canonical(args: Record<string, Json>): string {
  return JSON.stringify(Object.entries(args).sort(([a], [b]) => a.localeCompare(b)))
}
