import { requestOf } from '../kernel/carried.ts'
import { askForChore, type Chore } from './chores.ts'
import { conversationOf } from './conversation-of.ts'
import { ACCOUNT_SYSTEM, digestOf, MAX_ACCOUNT_TOKENS, tidyAccount } from './recap-account.ts'
import type { Session } from './session.ts'
import { factsOf, unseenWork } from './unseen-work.ts'

/** The facts are there as soon as the task ends. The model's account is added once it has the time. */
export const recapper: Chore = {
  name: 'recap',

  afterTask(session) {
    const { log, tasks } = session
    const work = wantsRecap(session) && log.state.recap === null && unseenWork(session)
    if (!work) return false
    log.record({ type: 'recapped', recap: { facts: factsOf(work), account: null } })
    return tasks.lastOnOwnModel
  },

  async run(session, signal) {
    const { log, host, tasks } = session
    const { recap } = log.state
    if (
      recap?.account !== null ||
      !wantsRecap(session) ||
      !tasks.lastOnOwnModel ||
      host.battery.holds(session)
    )
      return
    const work = unseenWork(session)
    const digest = work && digestOf(work, requestOf(conversationOf(session).messages))
    if (!work || !digest) return
    const reply = await askForChore(
      session,
      { source: 'recap', system: ACCOUNT_SYSTEM, text: digest, maxOutput: MAX_ACCOUNT_TOKENS },
      signal,
    )
    if (signal.aborted || log.state.recap !== recap || session.deleted) return
    log.record({ type: 'recapped', recap: { ...recap, account: tidyAccount(reply, work, digest) } })
  },
}

/** A child's answer goes to its parent, whose recap covers it. */
function wantsRecap({ log, host, parent, tasks }: Session): boolean {
  const { diamond, failure } = log.state
  if ((!diamond && failure === null) || parent !== null || tasks.running !== null) return false
  const { settings, error } = host.settings()
  return settings.recaps && error === null
}
