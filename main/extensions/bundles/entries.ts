/** The rows of the Bundles page and of `flotilla bundle list`. */
import type { BundleEntry } from '../../../shared/bundles.ts'
import { estimateTokens } from '../../../shared/tokens.ts'
import { readHashed } from '../hashes.ts'
import { trustOf } from '../trust.ts'
import { holdingsOf } from './contents.ts'
import { installedNames } from './install.ts'
import { type Bundle, loadInstalled, projectBundles } from './load.ts'

export function bundleEntries(dataDir: string, project: string | null): BundleEntry[] {
  const trust = project === null ? null : trustOf(dataDir, { project, folder: project })
  const installed = installedNames(dataDir).map((name) => loadInstalled(dataDir, name))
  return [...installed, ...(trust ? projectBundles(trust) : [])].map((bundle) => {
    const { name, scope, folder, on, origin, contents, problem, blocks } = bundle
    const waits = scope === 'project' && trust?.state !== 'trusted'
    const effect = blocks
      ? 'Every tool is denied until you update it, turn it off or remove it.'
      : 'What that touches is not loaded until you update it.'
    return {
      id: `${scope}:${name}`,
      name,
      description: [contents?.description, contents?.version && `Version ${contents.version}.`]
        .filter(Boolean)
        .join(' '),
      scope,
      source: folder,
      state: !on ? 'off' : problem ? 'failed' : waits ? 'untrusted' : 'loaded',
      tokens: tokensOf(bundle),
      note: problem === null ? undefined : on && scope === 'user' ? `${problem} ${effect}` : problem,
      holds: contents ? holdingsOf(contents) : [],
      origin,
      on,
    }
  })
}

/** Only the name and the description of a skill or a memory enter a prompt. */
function tokensOf({ folder, accepted, contents }: Bundle): number | null {
  if (contents === null) return null
  const lines = [...contents.skills, ...contents.memories].map((path) => {
    const text = readHashed(folder, accepted, path)?.toString('utf8', 0, 4000) ?? ''
    return `- ${path.split('/')[1]}: ${/^description:(.*)/m.exec(text)?.[1] ?? text.split('\n', 1)[0]}`
  })
  return lines.length === 0 ? 0 : estimateTokens(lines.join('\n'))
}
