/** What a session has seen of each file, so that its writes lose nobody's change. */

import { readFile, stat } from 'node:fs/promises'
import type { Sighting, ToolResult } from '../../shared/messages.ts'
import { sha256 } from '../base/bytes.ts'
import type { Place } from '../guardrails/place.ts'
import { diffOf } from '../workspace/diff.ts'
import { decodeText } from '../workspace/encoding.ts'
import { Excerpt } from '../workspace/excerpt.ts'
import { plainLineEnds } from '../workspace/line-ends.ts'
import { MAX_TEXT_BYTES, type TextFile } from '../workspace/text-file.ts'
import type { ToolContext } from './tool.ts'

type Context = Pick<ToolContext, 'seen' | 'guard' | 'maxChars' | 'maxTokens'>

/** A change to a larger file is noticed, but not shown. */
const MAX_KEPT_CHARS = 512 * 1024
const MAX_DIFF_CHARS = 3000

function hashOf(file: Pick<TextFile, 'bytes'> | null): Sighting['hash'] {
  return file && sha256(file.bytes)
}

/** Null is a file that is not there. A secret's text is never stored. */
export function sight(
  place: Place,
  file: Pick<TextFile, 'bytes' | 'text'> | null,
  { seen }: Context,
): Sighting {
  const hash = hashOf(file)
  if (file && hash && !place.secret && file.text.length <= MAX_KEPT_CHARS) seen.keep(hash, file.text)
  return { path: place.name, hash }
}

/** Marks a read's result. The file is looked at first, so a change during the read counts as unseen. */
export async function seeing(
  place: Place,
  context: Context,
  read: () => Promise<ToolResult>,
): Promise<ToolResult> {
  const stats = await stat(place.path).catch(() => null)
  const bytes = stats?.isFile() && stats.size <= MAX_TEXT_BYTES ? await readFile(place.path) : null
  const result = await read()
  const text = bytes && decodeText(bytes)?.text
  return bytes && typeof text === 'string'
    ? { ...result, seen: sight(place, { bytes, text }, context) }
    : result
}

/** The refusal of a write to a file that is no longer as the session saw it. */
export function lostUpdate(place: Place, file: TextFile | null, context: Context): ToolResult | null {
  const hashes = context.seen.hashes(place.name)
  const [last] = hashes
  if (last === undefined || hashes.includes(hashOf(file))) return null
  const refusal = (text: string): ToolResult => ({
    status: 'error',
    text,
    summary: 'changed since it was read',
  })
  const shown = (text: string): ToolResult => ({ ...refusal(text), seen: sight(place, file, context) })
  if (file === null)
    return shown(
      `${place.name} was deleted or moved after you read it, so nothing was written. Another write creates it anew.`,
    )

  const fact = `${place.name} changed after you read it, so nothing was written.`
  const before = last === null ? '' : context.seen.text(last)
  if (before === null || !context.guard.mayQuote(place))
    return refusal(`${fact} It can be changed once you have read it again.`)
  const patch = diffOf(place.name, before, file.text).patch || '(only its line ends or its encoding)'
  const excerpt = new Excerpt(MAX_DIFF_CHARS).add(patch)
  const room = excerpt.room({
    maxChars: Math.min(MAX_DIFF_CHARS, context.maxChars / 2),
    maxTokens: context.maxTokens / 2,
  })
  const clipped = excerpt.clip(
    room,
    (gap) => `[${gap.chars} characters of the change are left out. read shows the file as it is now.]`,
    0.7,
  )
  return shown(`${fact} What changed:\n${clipped}\nA new call that keeps this change can be applied.`)
}

/** The refusal to overwrite a file that the session has never seen. A short one is shown with it. */
export function unread(place: Place, file: TextFile | null, context: Context): ToolResult | null {
  if (!file?.text.trim() || context.seen.hashes(place.name).length > 0) return null
  const fact = `Nothing was written, because you had not read ${place.name}.`
  const refusal = { status: 'error', summary: 'not read yet' } as const
  const short = file.text.length <= Math.min(MAX_DIFF_CHARS, context.maxChars / 2, context.maxTokens)
  if (!short || !context.guard.mayQuote(place)) return { ...refusal, text: `${fact} Read it first.` }
  const text = `${fact} It holds:\n\`\`\`\n${plainLineEnds(file.text).trimEnd()}\n\`\`\``
  return { ...refusal, text, seen: sight(place, file, context) }
}
