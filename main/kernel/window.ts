import { FlotillaError } from '../../shared/errors.ts'
import type { TaskWindow } from '../../shared/events.ts'
import type { TaskContext } from './task-context.ts'
import type { ResultLimit } from './toolbox.ts'

export interface WindowLimits {
  maxOutput: number
  /** The most that a prompt may hold. */
  budget: number
  result: ResultLimit
}

/** A task's model, and how its window is shared out. */
export interface Room extends TaskWindow, WindowLimits {
  maxThought: number
}

const MAX_AUTO_OUTPUT = 4_096
const MAX_RESULT_CHARS = 10_000

export function limitsOf(
  window: number,
  maxOutputSetting: number | 'auto',
  maxInput: number | null = null,
): WindowLimits {
  const maxOutput =
    maxOutputSetting === 'auto' ? Math.min(Math.floor(window / 4), MAX_AUTO_OUTPUT) : maxOutputSetting
  if (maxOutput >= window) {
    throw new FlotillaError(
      'input',
      `The output cap of ${maxOutput} tokens leaves no room in a window of ${window}. Lower it.`,
    )
  }
  const budget = Math.min(window - maxOutput, maxInput ?? window)
  // A result must also fit beside a summary, in a budget that the settings have made small.
  const maxTokens = Math.floor(Math.min(window / 5, budget / 3))
  return { maxOutput, budget, result: { maxChars: MAX_RESULT_CHARS, maxTokens } }
}

/** Makes the engine ready, and logs the window that the task runs in. */
export async function openRoom({ engine, settings, signal, record, progress }: TaskContext): Promise<Room> {
  const info = await engine.prepare((event) => event.type === 'progress' && progress(event.progress), signal)
  const limits = limitsOf(info.window, settings.max_output, settings.max_input_tokens)
  const { budget, maxOutput } = limits
  const window: TaskWindow = {
    ...info,
    budget,
    ...(budget === settings.max_input_tokens && { inputCeiling: true }),
  }
  record({ type: 'engine-ready', ...window })
  const wanted = settings.thinking_budget === 'auto' ? maxOutput / 2 : settings.thinking_budget
  // The answer always keeps a part of the cap.
  return { ...window, ...limits, maxThought: Math.floor(Math.min(wanted, maxOutput * 0.9)) }
}
