import type { ToolResult } from '../../shared/messages.ts'
import { formatOfName, isDocument, refuse } from '../documents/recognise.ts'
import type { Place } from '../guardrails/place.ts'
import { planChange, type Revision } from '../workspace/file-change.ts'
import type { TextFile } from '../workspace/text-file.ts'
import { lostUpdate, sight, unread } from './seen-files.ts'
import type { Step, ToolContext } from './tool.ts'

/** The step that `write` and `edit` share. */
export async function changeStep(
  verb: 'edit' | 'overwrite',
  place: Place,
  context: ToolContext,
  revise: (file: TextFile | null) => Revision,
): Promise<Step> {
  if (formatOfName(place.name)) refuseDocument(place)
  const change = await planChange(
    place.path,
    place.name,
    // A PDF can pass for text, whatever its name.
    (file) => (file && isDocument(place.name, file.bytes) ? refuseDocument(place) : revise(file)),
    (file) =>
      lostUpdate(place, file, context) ??
      (verb === 'overwrite' && context.readFirst ? unread(place, file, context) : null),
  )
  if ('refusal' in change) return { intent: null, act: async () => change.refusal }
  const creates = change.diff.created
  return {
    intent: {
      access: { kind: 'write', place, creates },
      action: `${creates ? 'create' : verb} ${place.name}`,
      diff: change.diff,
    },
    async act(approved): Promise<ToolResult> {
      const applied = await change.apply(approved)
      if ('refusal' in applied) return applied.refusal
      const { diff, report } = applied
      const seen = { ...sight(place, applied, context), wrote: true }
      return { status: 'ok', text: report, summary: `+${diff.added} −${diff.removed}`, diff, seen }
    },
  }
}

function refuseDocument({ name }: Place): never {
  refuse(
    name,
    'is the name of a document, which plain text would ruin. Nothing was written. The text can go in a .md, .txt or .csv file.',
  )
}
