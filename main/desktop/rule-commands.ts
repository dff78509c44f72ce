import { homedir } from 'node:os'
import { join } from 'node:path'
import type { CommandType } from '../../shared/commands.ts'
import type { Core } from '../core.ts'
import { rulesIn } from '../extensions/loadout.ts'
import { listApprovals, revokeApproval } from '../fleet/approvals.ts'
import { approvePlan } from '../fleet/plan.ts'
import { tryCommand } from '../guardrails/trial.ts'
import type { AppStatePublisher } from './app-state.ts'
import type { Handlers } from './ipc.ts'

type RuleCommand = Extract<CommandType, `${'rules' | 'approvals' | 'plan'}.${string}`>

export function ruleCommands(
  { fleet, store, settings }: Core,
  state: AppStatePublisher,
  dataDir: string,
): Pick<Handlers, RuleCommand> {
  return {
    'rules.add': ({ rule }) => settings.addRule(rule).then(() => state.settingsChanged()),
    'rules.remove': ({ id }) => settings.removeRule(id).then(() => state.settingsChanged()),
    'rules.try'({ command, project }) {
      // With no project yet, a folder that does not exist stands in for one.
      return tryCommand(
        command,
        { project: project ?? join(homedir(), 'your project'), dataDir },
        rulesIn(dataDir, project === null ? null : { project, folder: project }, settings.read()),
      )
    },
    'approvals.list': () => listApprovals(fleet, store),
    'approvals.revoke': ({ id }) => revokeApproval(fleet, store, id),
    'plan.approve': ({ session, mode }) => approvePlan(fleet.get(session), mode),
  }
}
