/** The rows of the Hooks page. */
import { join } from 'node:path'
import type { HookEntry } from '../../../shared/hooks.ts'
import { describeWhen, type Hook } from '../../../shared/hooks.ts'
import { installedNames } from '../../extensions/bundles/install.ts'
import { loadInstalled, projectBundles } from '../../extensions/bundles/load.ts'
import { bundleHooks, projectHooks } from '../../extensions/loadout.ts'
import { trustOf } from '../../extensions/trust.ts'
import type { Session } from '../session.ts'
import { RUNS_KEPT, runsOf } from './runner.ts'

type Origin = Pick<HookEntry, 'scope' | 'source' | 'state' | 'bundle'>

export function hookEntries(
  dataDir: string,
  project: string | null,
  own: Hook[],
  sessions: Session[],
): HookEntry[] {
  const trust = project === null ? null : trustOf(dataDir, { project, folder: project })
  const trusted = trust?.state === 'trusted' ? 'loaded' : 'untrusted'
  function entry(key: string, hook: Hook, origin: Origin): HookEntry {
    const runs = sessions
      .filter(({ log }) => !key.startsWith('project') || log.state.project === project)
      .flatMap((session) => runsOf(session, key))
      .sort((a, b) => b.at - a.at)
      .slice(0, RUNS_KEPT)
    const error = origin.state === 'loaded' && runs[0]?.error
    return {
      id: key,
      name: hook.id,
      description: describeWhen(hook),
      ...origin,
      ...(error && { state: 'failed', note: `Its last run failed. ${error}` }),
      tokens: runs.reduce((sum, run) => sum + run.tokens, 0),
      hook,
      runs,
    }
  }
  const failed = (name: string, origin: Origin, note: string): HookEntry => {
    return { id: origin.source, name, ...origin, state: 'failed', note, tokens: null, hook: null, runs: [] }
  }

  const user: Origin = { scope: 'user', source: join(dataDir, 'config.yaml'), state: 'loaded' }
  const entries = own.map((hook) => entry(`user:${hook.id}`, hook, user))
  const installed = installedNames(dataDir).map((name) => loadInstalled(dataDir, name))
  for (const bundle of [...installed, ...(trust ? projectBundles(trust) : [])]) {
    const state = !bundle.on ? 'off' : bundle.scope === 'project' ? trusted : 'loaded'
    const origin: Origin = { scope: 'bundle', bundle: bundle.name, source: bundle.folder, state }
    const hooks = bundleHooks(bundle)
    entries.push(...hooks.map((hook) => entry(hook.key, hook, origin)))
    const hadHooks = bundle.accepted.keys().some((path) => /^hooks\.ya?ml$/i.test(path))
    if (bundle.on && bundle.problem && hadHooks && hooks.length === 0)
      entries.push(failed('hooks.yaml', origin, `Not loaded: ${bundle.problem}`))
  }
  if (trust === null) return entries
  const { hooks, problem } = projectHooks(trust)
  const origin: Origin = {
    scope: 'project',
    source: join(trust.root, '.flotilla', 'hooks.yaml'),
    state: trusted,
  }
  entries.push(...hooks.map((hook) => entry(hook.key, hook, origin)))
  return problem === null ? entries : [...entries, failed('hooks.yaml', origin, problem)]
}
