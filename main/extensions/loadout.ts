/** The hooks, bundles and rules that are in force in one place, as the disk has them now. */
import { join, relative, sep } from 'node:path'
import { messageOf } from '../../shared/errors.ts'
import type { Hook } from '../../shared/hooks.ts'
import type { Rule } from '../../shared/rules.ts'
import type { Settings } from '../../shared/settings.ts'
import type { Site } from '../../shared/trust.ts'
import { sha256 } from '../base/bytes.ts'
import type { BundledFolders } from './bundled.ts'
import { hooksIn } from './bundles/contents.ts'
import { installedNames } from './bundles/install.ts'
import { type Bundle, loadInstalled, projectBundles } from './bundles/load.ts'
import { type Trust, trustOf } from './trust.ts'

export interface LoadedHook extends Hook {
  /** Its id, after its bundle's name if it has one. */
  name: string
  /** Tells it from every other hook, in any project. */
  key: string
  /** Where it runs. Null is the session's folder. */
  cwd: string | null
}

interface Loadout {
  trust: Trust | null
  /** Those that are on, and trusted if they are the project's. */
  bundles: Bundle[]
  /** In the order that they run. */
  hooks: LoadedHook[]
  /** Why no tool may run. */
  block: string | null
}

export function loadoutOf(dataDir: string, site: Site | null, own: Hook[] = []): Loadout {
  const trust = site && trustOf(dataDir, site)
  const trusted = trust?.state === 'trusted' ? trust : null
  const installed = installedNames(dataDir).map((name) => loadInstalled(dataDir, name))
  const bundles = [...installed, ...(trusted ? projectBundles(trusted) : [])].filter(({ on }) => on)
  const project = trusted && projectHooks(trusted)
  const hooks = [
    ...own.map((hook) => ({ ...hook, name: hook.id, key: `user:${hook.id}`, cwd: null })),
    ...bundles.flatMap(bundleHooks),
    ...(project?.hooks ?? []),
  ]
  const broken = bundles.find(({ blocks }) => blocks)
  const blocks = [
    broken && `In the bundle ${broken.name}, ${broken.problem} Update it, turn it off or remove it.`,
    trust?.earlier?.guards &&
      "The project's own rules or required hooks were trusted, and one of the trusted files has changed since. Trust it again, or revoke the trust.",
    project?.problem,
  ]
  return {
    trust,
    bundles,
    hooks: hooks.toSorted((a, b) => (b.priority ?? 0) - (a.priority ?? 0)),
    block: blocks.find((block) => typeof block === 'string') ?? null,
  }
}

/** Whether or not they are trusted. */
export function projectHooks({ root, files, read }: Trust): { hooks: LoadedHook[]; problem: string | null } {
  try {
    const hooks = hooksIn({ folder: root, paths: [...files.keys()], read }, '.flotilla/')
    return {
      hooks: hooks.map((hook) => ({ ...hook, name: hook.id, key: `project:${hook.id}`, cwd: root })),
      problem: null,
    }
  } catch (error) {
    return { hooks: [], problem: messageOf(error) }
  }
}

/** They run in the bundle, so that a relative path names a hashed file and never one of the agent's. */
export function bundleHooks({ name: bundle, scope, folder, contents }: Bundle): LoadedHook[] {
  return (contents?.hooks ?? []).map((hook) => {
    const name = `${bundle}/${hook.id}`
    return { ...hook, name, key: `${scope}-bundle:${name}`, cwd: folder }
  })
}

/** The user's rules and the bundles'. `error` says why they cannot be relied on. */
export function rulesIn(
  dataDir: string,
  site: Site | null,
  { settings, error }: { settings: Settings; error: string | null },
): { rules: Rule[]; error: string | null } {
  const { bundles, block } = loadoutOf(dataDir, site)
  const bundled = bundles.flatMap(({ name, contents }) =>
    (contents?.rules ?? []).map((rule) => ({ ...rule, id: `${name}/${rule.id}` })),
  )
  return { rules: [...settings.rules, ...bundled], error: error ?? block }
}

export function bundledIn(dataDir: string, project: string | null): BundledFolders[] {
  const { bundles } = loadoutOf(dataDir, project === null ? null : { project, folder: project })
  return bundles
    .filter(({ contents }) => contents !== null)
    .map(({ name, folder, accepted, faulty = [] }) => {
      const held = (part: string): string | undefined =>
        accepted.keys().some((path) => path.startsWith(`${part}/`)) ? join(folder, part) : undefined
      return {
        bundle: name,
        skills: held('skills'),
        memories: held('memories'),
        refuses(path, bytes) {
          const own = relative(folder, path).replaceAll(sep, '/')
          // Loading a skill lets the model read and run all that is in its folder.
          const skill = /^skills\/[^/]+\//.exec(own)?.[0]
          const fault =
            accepted.get(own) === sha256(bytes) ? skill && faulty.find((each) => each.startsWith(skill)) : own
          return fault ? `${fault} is not as it was when the bundle ${name} was installed.` : null
        },
      }
    })
}
