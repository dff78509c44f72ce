import type { Usage } from '../../../shared/events.ts'
import { Throttle } from '../../base/throttle.ts'
import type { ParsedCall, TurnEvent, TurnRequest, TurnResult } from '../engine.ts'
import type { ParserEvent } from '../profiles/reply-parser.ts'
import { TaggedParser } from '../profiles/tagged-parser.ts'
import { CallFragments } from './call-fragments.ts'
import type { Chunk } from './chunk.ts'

const PROGRESS_INTERVAL_MS = 250

/** Turns a reply's chunks into events as they come, and into a result at the end. */
export class Reply {
  readonly #emit: (event: TurnEvent) => void
  readonly #maxOutput: number
  /** A server with no parser for its model leaves thoughts and calls in the text, as markup. */
  readonly #parser: TaggedParser
  readonly #leaked: ParsedCall[] = []
  readonly #fragments = new CallFragments()
  #finishReason: string | null = null
  #usage: Usage | null = null
  #cached: number | null = null
  /** Chunks that carried output. Servers send about one a token. */
  #tokens = 0
  #firstTokenAt = 0
  #lastTokenAt = 0
  #shownTool: string | null = null
  readonly #progress = new Throttle(PROGRESS_INTERVAL_MS, () => this.#showProgress())

  constructor({ frame, maxOutput }: TurnRequest, emit: (event: TurnEvent) => void) {
    this.#emit = emit
    this.#maxOutput = maxOutput
    this.#parser = new TaggedParser({ tools: frame.tools, inThought: false })
  }

  /** Whether the server said that the reply is over. vLLM ends with `abort` when it shuts down. */
  get ended(): boolean {
    return this.#finishReason !== null && !['abort', 'error'].includes(this.#finishReason)
  }

  add({ choices, usage, timings, prompt_progress: read }: Chunk): void {
    this.#cached = usage?.prompt_tokens_details?.cached_tokens ?? timings?.cache_n ?? this.#cached
    // No prompt is empty, so a zero is a server's way of not counting.
    if (usage?.prompt_tokens && usage.completion_tokens != null)
      this.#usage = {
        input: usage.prompt_tokens,
        cached: null,
        output: usage.completion_tokens,
        reasoning: usage.completion_tokens_details?.reasoning_tokens ?? undefined,
      }
    if (read && this.#tokens === 0) {
      const done = Math.max(0, read.processed - read.cache)
      this.#emit({ type: 'progress', progress: { phase: 'reading', done, total: read.total - read.cache } })
    }
    const choice = choices?.[0]
    this.#finishReason = choice?.finish_reason || this.#finishReason
    const delta = choice?.delta ?? choice?.message
    const thought = delta?.reasoning_content || delta?.reasoning
    if (thought) this.#emit({ type: 'thought', text: thought })
    if (delta?.content) this.#pass(this.#parser.push(delta.content))
    for (const fragment of delta?.tool_calls ?? []) this.#fragments.add(fragment)
    if (thought || delta?.content || delta?.tool_calls?.length) this.#countToken()
  }

  end(aborted: boolean): TurnResult {
    // vLLM and Ollama say `tool_calls` even when the cap ended the reply.
    const capped = this.#finishReason === 'tool_calls' && (this.#usage?.output ?? 0) >= this.#maxOutput
    const finish = aborted ? 'aborted' : capped || this.#finishReason === 'length' ? 'length' : 'stop'
    this.#pass(this.#parser.end(finish))
    const parsed = this.#fragments.calls(finish === 'length')
    // A server that both parses a call and leaves its markup must not get it run twice.
    const calls = parsed.length > 0 ? parsed : this.#leaked
    const usage = this.#usage && { ...this.#usage, cached: this.#cached }
    return { finish, calls: aborted ? [] : calls, usage }
  }

  /** No progress follows this, however the turn ends. */
  close(): void {
    this.#progress.cancel()
  }

  #pass(events: ParserEvent[]): void {
    for (const event of events) {
      if (event.type === 'call') this.#leaked.push(event.call)
      else this.#emit(event)
    }
  }

  #countToken(): void {
    this.#lastTokenAt = performance.now()
    if (++this.#tokens === 1) this.#firstTokenAt = this.#lastTokenAt
    if (this.#fragments.tool === this.#shownTool) this.#progress.changed()
    else this.#progress.reportNow()
  }

  #showProgress(): void {
    const tokens = this.#tokens
    const { tool } = this.#fragments
    this.#shownTool = tool
    const elapsed = this.#lastTokenAt - this.#firstTokenAt
    const tokensPerSecond = elapsed < PROGRESS_INTERVAL_MS ? null : ((tokens - 1) * 1000) / elapsed
    this.#emit({ type: 'progress', progress: { phase: 'generating', tokens, tokensPerSecond, tool } })
  }
}
