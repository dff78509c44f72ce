/** What may enter `logs/main.log`. It outlives every session, so no word of a conversation may. */

/** Lines about memory, devices and saved state. Others, such as a grammar's errors, can quote a prompt. */
const ENGINE_LINE =
  /^(ggml_\w+:|llama_(context|decode|kv_cache|memory|state)\w*:|decode:|CUDA error|The saved state |A state was not saved|Flash attention was not)|^\S+:\d+: GGML_ASSERT/

/** Its sort, without its message, which can quote a file, a prompt or a server's echo of one. */
export function sortOfError(error: unknown): string {
  if (!(error instanceof Error)) return typeof error
  const { name, kind, code } = error as Error & { kind?: unknown; code?: unknown }
  return [name, kind, code].filter((word) => typeof word === 'string' && /^\w+$/.test(word)).join(' ')
}

/** Its sort and where it was thrown. */
export function traceOfError(error: Error): string {
  const { stack = '', message } = error
  // A message can hold lines that look like frames.
  const frames = stack.includes(message) ? stack.slice(stack.indexOf(message) + message.length) : ''
  return [sortOfError(error), ...frames.split('\n').filter((line) => /^\s+at /.test(line))].join('\n')
}

/** What is kept of the worker's output once it has been sent a conversation. */
export function withoutConversation(output: string): string {
  return output
    .split('\n')
    .filter((line) => ENGINE_LINE.test(line))
    .join('\n')
}
