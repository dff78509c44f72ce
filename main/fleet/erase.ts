import { forgetDocuments } from '../documents/cache.ts'
import { eraseFromCopies } from '../store/backups.ts'
import type { Session } from './session.ts'

/** Removes a session and its descendants from every place that holds their words. */
export function eraseSession(session: Session): void {
  const { host } = session
  for (const { id } of session.tree) host.engines.forget(id)
  host.histories.forget(session)
  forgetDocuments()
  const ids = session.tree.map(({ id }) => id)
  eraseFromCopies(host.dataDir, ids)
  host.reader.readings.eraseAnswers(host.images.references.hashesOf(ids))
  host.images.eraseWith(ids, () => host.store.erase(ids))
  for (const { log } of session.tree) log.markErased()
  if (session.log.state.worktree) host.worktrees.release(session.id)
}
