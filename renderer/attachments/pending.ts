/** What waits in each composer of this window. Main has the truth; null is the composer with no session. */
import { useEffect } from 'react'
import { create } from 'zustand'
import type { Added } from '../../shared/attachment-commands.ts'
import { type Attachment, sizeProblem } from '../../shared/attachments.ts'
import type { Reply } from '../../shared/commands.ts'
import { focusComposer, showError } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { notify } from '../store/notices.ts'
import { useStore } from '../store/store.ts'
import { baseName } from '../ui/paths.ts'

type Key = string | null

interface Tray {
  attachments: Attachment[]
  /** The files that are still being checked. */
  arriving: { key: number; name: string }[]
  /** Why each file of the latest drop was refused. */
  refusals: string[]
}

const EMPTY: Tray = { attachments: [], arriving: [], refusals: [] }

const useTrays = create<{ trays: ReadonlyMap<Key, Tray> }>(() => ({ trays: new Map() }))
/** The composers on screen. */
const shown = new Set<Key>()
/** Files are taken one after another, so that they keep their order. */
let queue: Promise<void> = Promise.resolve()
let lastKey = 0

const trayOf = (session: Key): Tray => useTrays.getState().trays.get(session) ?? EMPTY

function change(session: Key, patch: Partial<Tray>): void {
  useTrays.setState(({ trays }) => ({ trays: new Map(trays).set(session, { ...trayOf(session), ...patch }) }))
}

async function refresh(session: Key): Promise<void> {
  const reply = await send({ type: 'attachment.pending', session })
  if (reply.ok) change(session, { attachments: reply.value })
}

export function useTray(session: Key): Tray {
  return useTrays(({ trays }) => trays.get(session) ?? EMPTY)
}

/** Keeps a composer's attachments in step with main while it is on screen. Returns whether it has any. */
export function usePending(session: Key): boolean {
  useEffect(() => {
    shown.add(session)
    void refresh(session)
    const leave = window.flotilla.subscribe(
      ({ type }) => type === 'attachments-changed' && void refresh(session),
    )
    return () => {
      shown.delete(session)
      leave()
    }
  }, [session])
  const { attachments, arriving } = useTray(session)
  return attachments.length + arriving.length > 0
}

export function pendingIds(session: Key): string[] {
  return trayOf(session).attachments.map(({ id }) => id)
}

/** Waits for the files that are arriving. False if one is refused, so that no prompt goes without it unnoticed. */
export async function allArrived(session: Key): Promise<boolean> {
  if (trayOf(session).arriving.length === 0) dismissRefusals(session)
  const before = trayOf(session).refusals.length
  while (trayOf(session).arriving.length > 0) await queue
  return trayOf(session).refusals.length <= before
}

export function dismissRefusals(session: Key): void {
  change(session, { refusals: [] })
}

export async function removeAttachment(session: Key, id: string): Promise<void> {
  focusComposer()
  const reply = await send({ type: 'attachment.remove', session, id })
  change(session, { refusals: reply.ok ? [] : [reply.error.message] })
}

export async function pickAttachments(session: Key): Promise<void> {
  const reply = await send({ type: 'attachment.pick' })
  if (reply.ok) attach(session, 'pick', reply.value)
  else change(session, { refusals: [reply.error.message] })
}

/** Takes paths, or the files of a drop or a paste. */
export function attach(session: Key, source: 'drop' | 'paste' | 'pick', files: (File | string)[]): void {
  const arrivals = files.map((file) => ({
    key: ++lastKey,
    name: typeof file === 'string' ? baseName(file) : file.name || 'image',
    file,
  }))
  change(session, { arriving: [...trayOf(session).arriving, ...arrivals], refusals: [] })
  focusComposer()
  for (const { key, name, file } of arrivals) {
    queue = queue.then(async () => {
      const reply = await add(session, source, name, file)
      await refresh(session)
      change(session, { arriving: trayOf(session).arriving.filter((other) => other.key !== key) })
      report(session, name, reply)
    })
  }
}

async function add(
  session: Key,
  source: 'drop' | 'paste' | 'pick',
  name: string,
  file: File | string,
): Promise<Reply<Added>> {
  const refused = (message: string): Reply<Added> => ({ ok: false, error: { kind: 'input', message } })
  const path = typeof file === 'string' ? file : window.flotilla.pathOf(file)
  if (typeof file === 'string' || path !== '')
    return send({ type: 'attachment.add-file', session, source, path })
  const problem = sizeProblem(file.size, name)
  if (problem) return refused(problem)
  const bytes = await file.bytes().catch(() => null)
  return bytes
    ? send({ type: 'attachment.add-bytes', session, source, name, bytes })
    : refused(`${name} cannot be read.`)
}

function report(session: Key, name: string, reply: Reply<Added>): void {
  if (!reply.ok) {
    if (shown.has(session)) change(session, { refusals: [...trayOf(session).refusals, reply.error.message] })
    else showError(reply.error.message)
  } else if (reply.value.as === 'folder') useStore.setState({ chosenProject: reply.value.path })
  else if (reply.value.as === 'model') notify(`Added ${reply.value.name} to the model library`)
  else if (!shown.has(session)) notify(`${name} is attached to the next prompt`)
}
