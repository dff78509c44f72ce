/** What may enter `logs/main.log`. It outlives every session, so no word of a conversation may. */

/** Lines about memory, devices and saved state. Others, such as a grammar's errors, can quote a prompt. */
const ENGINE_LINE =
  /^(ggml_\w+:|llama_(context|decode|kv_cache|memory|state)\w*:|decode:|CUDA error|The saved state |A state was not saved|Flash attention was not)|^\S+:\d+: GGML_ASSERT/

/** What libraries and V8 say of a fault. Of a text that may quote somebody, only these are kept. */
export const FAULT_PHRASES: readonly string[] = [
  'out of memory',
  'failed to allocate',
  'failed to load model',
  'unknown model architecture',
  'CUDA error',
  'ErrorDeviceLost',
  'ErrorOutOfDeviceMemory',
  'GGML_ASSERT',
  'database or disk is full',
  'database disk image is malformed',
  'database is locked',
  'attempt to write a readonly database',
  'Cannot read properties of',
  'is not a function',
  'Maximum call stack size exceeded',
  'is not iterable',
  'Invalid string length',
  'The database connection is not open',
  'Object has been destroyed',
  'std::bad_alloc',
]

const MAX_CAUSES = 3

const phrasesIn = (text: string): string[] => FAULT_PHRASES.filter((phrase) => text.includes(phrase))

/** Its sort, without its message, which can quote a file, a prompt or a server's echo of one. */
export function sortOfError(error: unknown): string {
  if (!(error instanceof Error)) return typeof error
  const { name, kind, code, syscall, message } = error as Error & Record<string, unknown>
  const words = [name, kind, code, syscall].filter((word) => typeof word === 'string' && /^\w+$/.test(word))
  return [...words, ...phrasesIn(message).map((phrase) => `(${phrase})`)].join(' ')
}

/** Its sort and where it was thrown, and the same of its causes. */
export function traceOfError(error: unknown, causes = MAX_CAUSES): string {
  if (!(error instanceof Error)) return sortOfError(error)
  const { stack = '', message, cause } = error
  // A message can hold lines that look like frames.
  const frames = stack.includes(message) ? stack.slice(stack.indexOf(message) + message.length) : ''
  const lines = [sortOfError(error), ...frames.split('\n').filter((line) => /^\s+at /.test(line))]
  if (cause !== undefined && causes > 0) lines.push(`caused by ${traceOfError(cause, causes - 1)}`)
  return lines.join('\n')
}

/** What is kept of the worker's output once it has been sent a conversation. */
export function withoutConversation(output: string): string {
  return output
    .split('\n')
    .flatMap((line) => (ENGINE_LINE.test(line) ? line : phrasesIn(line)))
    .join('\n')
}
