import type { Ahead, PromptSize } from '../engine/engine.ts'
import type { TaskContext } from './task-context.ts'

/** The size that these messages would have as the task's next prompt. */
export function measure(
  { engine, key, signal, progress }: TaskContext,
  { frame, messages }: Pick<Ahead, 'frame' | 'messages'>,
  thinking: boolean,
): Promise<PromptSize> {
  const ahead = { frame, messages: [...messages], thinking }
  return engine.count(key, ahead, (event) => event.type === 'progress' && progress(event.progress), signal)
}
