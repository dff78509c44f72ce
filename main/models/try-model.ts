/** Two short calls that show how fast a model is, and whether it can call a tool. Nothing is run or logged. */
import { randomUUID } from 'node:crypto'
import type { ModelTrial, TaskSettings } from '../../shared/library.ts'
import type { ToolSpec } from '../../shared/messages.ts'
import type { Engine, TurnEvent, TurnResult } from '../engine/engine.ts'

const READ: ToolSpec = {
  name: 'read',
  description: 'Read a file.',
  parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
}
const CALL_TOKENS = 96
const PROSE_TOKENS = 48
/** Fewer tokens than this say more about the start of a reply than about speed. */
const FEWEST_TIMED = 8

export async function tryModel(
  engine: Engine,
  settings: TaskSettings,
  signal: AbortSignal,
): Promise<ModelTrial> {
  const { window } = await engine.prepare(() => undefined, signal)

  async function ask(
    text: string,
    tools: ToolSpec[],
    maxOutput: number,
  ): Promise<TurnResult & { readMs: number; writeMs: number }> {
    const start = performance.now()
    let firstAt: number | undefined
    const emit = (event: TurnEvent): void => {
      if (event.type !== 'progress' || event.progress.phase === 'generating') firstAt ??= performance.now()
    }
    const system = 'You are an agent working in a project folder.'
    const result = await engine.turn(
      {
        key: 'try',
        frame: { id: randomUUID(), system, tools, createdAt: Date.now() },
        messages: [{ id: randomUUID(), role: 'user', source: 'prompt', text }],
        replyId: randomUUID(),
        maxOutput,
        temperature: settings.temperature === 'auto' ? null : settings.temperature,
        topK: settings.top_k,
        topP: settings.top_p,
        thinking: false,
        plain: tools.length === 0,
        aside: true,
      },
      emit,
      signal,
    )
    signal.throwIfAborted()
    const end = performance.now()
    return { ...result, readMs: (firstAt ?? end) - start, writeMs: end - (firstAt ?? end) }
  }

  const prose = await ask('Write three long sentences about the sea.', [], PROSE_TOKENS)
  const call = await ask('What does the file harbour.txt say? Read it.', [READ], CALL_TOKENS)
  const speed = (tokens: number, ms: number): number | null =>
    tokens >= FEWEST_TIMED && ms > 0 ? (tokens * 1000) / ms : null
  return {
    window,
    reads: speed((call.usage?.input ?? 0) - (call.usage?.cached ?? 0), call.readMs),
    writes: speed((prose.usage?.output ?? 0) - 1, prose.writeMs),
    callsTools: call.calls.some(
      ({ name, arguments: { path }, broken }) =>
        name === READ.name && !broken && `${path}`.includes('harbour.txt'),
    ),
  }
}
