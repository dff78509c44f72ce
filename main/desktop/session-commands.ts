import type { CommandType } from '../../shared/commands.ts'
import type { ModelChoice } from '../../shared/models.ts'
import type { Core } from '../core.ts'
import { editPrompt, freshStart } from '../fleet/branching.ts'
import { checkProject } from '../fleet/project.ts'
import { callsOf, earlierPage, openingPush } from '../fleet/session-view.ts'
import { checkGguf } from '../gguf/check.ts'
import { choosePending } from '../images/pending.ts'
import { findFiles } from '../workspace/find-files.ts'
import { type AppStatePublisher, draftKey, LAST_OPEN_KEY } from './app-state.ts'
import { newSessionHolder } from './attachment-commands.ts'
import { removeDamagedCopies } from './damaged-copies.ts'
import type { Handlers } from './ipc.ts'
import type { Viewer } from './viewer.ts'
import type { Windows } from './windows.ts'
import { repositoryToTake } from './worktree-choice.ts'

type SessionCommand = Extract<
  CommandType,
  `${'session' | 'draft' | 'prompt' | 'message' | 'task' | 'ask' | 'job' | 'search'}.${string}`
>

export function sessionCommands(
  { fleet, store, settings }: Core,
  windows: Windows,
  state: AppStatePublisher,
): Pick<Handlers, SessionCommand> {
  function saveDraft(session: string, text: string, author: Viewer): void {
    store.saveDraft(session, text)
    windows.broadcast({ type: 'draft', session, text }, author)
  }
  async function checkModel(choice: ModelChoice): Promise<void> {
    if (choice.endpoint === null) await checkGguf(choice.model ?? '')
    state.modelUsed(choice)
  }
  return {
    'session.check-model': ({ model }) => checkModel(model),
    async 'session.start'({ type: _type, ...wanted }, viewer) {
      if (wanted.model) await checkModel(wanted.model)
      const worktree = await repositoryToTake(wanted, fleet.rows(), settings.read().settings)
      const attachments = choosePending(fleet.images, newSessionHolder(viewer), wanted.attachments)
      const { session } = fleet.start({ ...wanted, worktree, attachments })
      // A prompt that was recalled leaves the draft as it is.
      if (wanted.text.startsWith(store.recall(draftKey(viewer.role)) ?? ''))
        store.remember(draftKey(viewer.role), '')
      return { session: session.id }
    },
    'session.open'({ session: id }, viewer) {
      const session = id === null ? null : fleet.get(id)
      if (session) viewer.push(openingPush(session))
      viewer.open(session)
      if (viewer.role.kind === 'main') store.remember(LAST_OPEN_KEY, id ?? '')
    },
    'session.earlier': ({ session, end, messages }) => earlierPage(fleet.get(session), end, messages),
    'session.calls': ({ session, from }) => callsOf(fleet.get(session)).slice(from),
    'session.set-mode': ({ session, mode }) => fleet.get(session).setMode(mode),
    async 'session.set-model'({ session, model }) {
      if (model) await checkModel(model)
      fleet.get(session).log.record({ type: 'model-changed', model })
    },
    'session.set-limits': ({ session, patch }) => fleet.get(session).limits.set(patch),
    'session.renew-deadline': ({ session, lift }) => fleet.get(session).limits.renewDeadline(lift),
    'session.status'({ session }) {
      const { limits } = fleet.get(session)
      const { deadline } = limits
      return {
        report: limits.status(),
        deadlineInherited: deadline?.inherited ?? false,
        deadlinePassed: deadline !== null && deadline.leftMs <= 0,
        nearestCeiling: limits.nearestCeiling(),
      }
    },
    'session.compact': ({ session }) => fleet.get(session).tasks.compact(),
    'session.set-tool': ({ session, tool, on }) => fleet.get(session).setTool(tool, on),
    'session.rename': ({ session, title }) =>
      fleet.get(session).log.record({ type: 'titled', title: title.replace(/\s+/g, ' '), by: 'user' }),
    'session.pin': ({ session, pinned }) => fleet.get(session).log.record({ type: 'pinned', pinned }),
    'session.archive'({ session: id, archived }) {
      const session = fleet.get(id)
      if (archived) for (const member of session.tree) member.markSeen()
      session.log.record({ type: 'archived', archived })
    },
    'session.mark-seen'({ session }) {
      for (const member of fleet.get(session).tree) member.markSeen()
    },
    'session.confirm-delete'({ session }, viewer) {
      const ids = fleet.get(session).tree.map(({ id }) => id)
      return removeDamagedCopies(viewer, fleet.host.dataDir, ids)
    },
    async 'session.delete'({ session }) {
      const memories = store.savedMemories(fleet.get(session).tree.map(({ id }) => id))
      await fleet.delete(session)
      return { memories }
    },
    'session.restore': ({ session }) => fleet.restore(session),
    'session.fresh-start': ({ session }) => freshStart(fleet.get(session)),
    'session.fork': ({ session, messageId }) => ({ session: fleet.fork(session, messageId).id }),
    'message.edit': ({ session, messageId, text }) => editPrompt(fleet.get(session), messageId, text),
    'draft.save'({ session, text, model }, viewer) {
      if (session === null) store.remember(draftKey(viewer.role), text)
      else saveDraft(session, text, viewer)
      if (text !== '') void fleet.typingIn(session, model)
    },
    'prompt.send'({ session, text, steer, attachments }, viewer) {
      fleet
        .get(session)
        .tasks.send(text, { steer, attachments: choosePending(fleet.images, session, attachments) })
      saveDraft(session, '', viewer)
    },
    'prompt.steer': ({ session, promptId }) => fleet.get(session).tasks.steer(promptId),
    'prompt.cancel': ({ session, promptId }) => fleet.get(session).tasks.cancel(promptId),
    'task.stop': ({ session }) => fleet.get(session).tasks.stop(),
    'task.resume': ({ session }) => fleet.get(session).tasks.resume(),
    'task.retry': ({ session }) => editPrompt(fleet.get(session), null, null),
    'ask.answer': ({ session, askId, answer }) => fleet.get(session).asks.answer(askId, answer),
    'job.stop': ({ session, job }) => fleet.get(session).toolbox.stopJob(job),
    'search.messages': ({ query }) => store.search(query),
    'search.prompts': ({ session }) => store.recentPrompts(session),
    'search.files'({ project, query }) {
      checkProject(project)
      return findFiles(project, query)
    },
  }
}
