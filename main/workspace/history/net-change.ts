/** What a series of changes to one file comes to, without what others did to it in between. */
import type { ChangedFile, PathChange } from '../../../shared/review.ts'
import { decodeText } from '../encoding.ts'
import { describeSize } from '../text-file.ts'
import { type Hunk, hunksOf, mergeText, patchOf, splitLines } from './lines.ts'
import { hashOf, type Objects } from './objects.ts'
import { bytesOf, isSame, type Snapshot } from './versions.ts'

/** A larger file is compared as a whole. */
const MAX_LINED_BYTES = 2_000_000

export interface NetChange {
  path: string
  /** The file as the last change left it, and as it would be without any of them. */
  after: Snapshot | null
  before: Snapshot | null
  /** Others changed the same lines in between, and `before` lacks that. */
  overlap: boolean
  unsure: boolean
  inferred: boolean
}

/** `changes` are of one path, oldest first. Null when they cancel out. */
export async function netChange(objects: Objects, changes: PathChange[]): Promise<NetChange | null> {
  let net: NetChange | null = null
  for (const { path, before, after, unsure = false, inferred = false } of changes) {
    const so: NetChange = net ?? { path, before, after: before, overlap: false, unsure, inferred }
    const { merged, overlap } = await merge(objects, so.after, so.before, before)
    net = isSame(merged, after)
      ? null
      : {
          path,
          before: merged,
          after,
          overlap: so.overlap || overlap,
          unsure: so.unsure || unsure,
          inferred: so.inferred || inferred,
        }
  }
  return net
}

/** Gives `theirs` the change from `ancestor` to `ours`. Where that cannot be done without a loss, ours holds. */
export async function merge(
  objects: Objects,
  ancestor: Snapshot | null,
  ours: Snapshot | null,
  theirs: Snapshot | null,
): Promise<{ merged: Snapshot | null; overlap: boolean }> {
  if (isSame(ancestor, theirs) || isSame(ours, theirs)) return { merged: ours, overlap: false }
  if (isSame(ancestor, ours)) return { merged: theirs, overlap: false }
  const lost = { merged: ours, overlap: true }
  if (!ancestor || !ours || !theirs || [ancestor, ours, theirs].some(({ mode }) => mode === 'link'))
    return lost

  const mode = ours.mode === ancestor.mode ? theirs.mode : ours.mode
  if (ancestor.hash === ours.hash) return { merged: { ...theirs, mode }, overlap: false }
  if (theirs.hash === ancestor.hash || theirs.hash === ours.hash)
    return { merged: { ...ours, mode }, overlap: false }
  const texts: string[] = []
  for (const snapshot of [ancestor, ours, theirs]) {
    const bytes = snapshot.size > MAX_LINED_BYTES ? null : await bytesOf(objects, snapshot)
    if (bytes === null || bytes.includes(0)) return lost
    // One character a byte, so that every encoding comes back as it was.
    texts.push(bytes.toString('latin1'))
  }
  const { text, overlap } = await mergeText(...(texts as [string, string, string]))
  const bytes = Buffer.from(text, 'latin1')
  return { merged: { hash: await hashOf(bytes), size: bytes.length, mode, bytes }, overlap }
}

export async function describeChange(objects: Objects, net: NetChange): Promise<ChangedFile> {
  const { path, before, after, unsure } = net
  const diff = await diffLines(objects, net)
  const hunks = typeof diff === 'string' ? [] : diff.hunks
  const sizes = [before, after].flatMap((snapshot) => (snapshot ? describeSize(snapshot.size) : []))
  const remarks = [typeof diff === 'string' && `${diff}, ${[...new Set(sizes)].join(' → ')}`, modeRemark(net)]
  return {
    path,
    status: before === null ? 'created' : after === null ? 'deleted' : 'changed',
    added: hunks.reduce((sum, { lines }) => sum + lines.length, 0),
    removed: hunks.reduce((sum, { start, end }) => sum + end - start, 0),
    remark: remarks.filter(Boolean).join('. ') || null,
    text: typeof diff !== 'string',
    unsure,
    revision: `${before?.hash} ${after?.hash}`,
  }
}

export async function patchOfChange(objects: Objects, net: NetChange): Promise<string> {
  const diff = await diffLines(objects, net)
  return typeof diff === 'string' ? '' : patchOf(diff.before, diff.hunks)
}

/** A string says why there are no lines. */
async function diffLines(
  objects: Objects,
  net: NetChange,
): Promise<{ before: string[]; hunks: Hunk[] } | string> {
  const sides: string[][] = []
  for (const snapshot of [net.before, net.after]) {
    if (snapshot && !snapshot.uncopied && snapshot.size > MAX_LINED_BYTES) return 'Too large to show'
    const bytes = snapshot ? await bytesOf(objects, snapshot) : Buffer.alloc(0)
    if (bytes === null) return 'No copy was kept'
    const text = decodeText(bytes)?.text
    if (text === undefined) return 'Binary'
    sides.push(splitLines(snapshot?.mode === 'link' ? `${text}\n` : text))
  }
  const [before = [], after = []] = sides
  return { before, hunks: await hunksOf(before, after) }
}

function modeRemark({ before, after }: NetChange): string | null {
  const [old, now] = [before?.mode, after?.mode]
  if (old === 'link' || now === 'link') {
    if (old === now || old === undefined || now === undefined) return 'A link'
    return now === 'link' ? 'Became a link' : 'Was a link'
  }
  return old !== undefined && now !== undefined && old !== now
    ? `Mode ${old.toString(8)} → ${now.toString(8)}`
    : null
}
