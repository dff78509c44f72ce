import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Session } from '../../../main/fleet/session.ts'
import { applyUndo, previewUndo } from '../../../main/fleet/undo.ts'
import type { UndoChoice, UndoTarget } from '../../../shared/review.ts'
import { settled } from '../../support/follow.ts'
import { calling, type ScriptedReply } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

export const LAST: UndoTarget = { kind: 'prompt', messageId: null }
export const shell = (command: string, background = false) => calling('shell', { command, background })
export const write = (path: string, content: string) => calling('write', { path, content })
export const edit = (path: string, old: string, now: string) => calling('edit', { path, old, new: now })
export const waitFor = (name: string) => `until [ -e ../${name} ]; do sleep 0.02; done`

export const undo = (session: Session, target: UndoTarget, choice: Partial<UndoChoice> = {}) =>
  applyUndo(session, target, { scope: 'both', skip: [], force: [], ...choice })

export const verdicts = async (session: Session, target: UndoTarget = LAST) =>
  Object.fromEntries((await previewUndo(session, target)).files.map(({ path, verdict }) => [path, verdict]))

export const listed = async ({ changes }: Session) =>
  (await changes.list()).files.map(
    ({ path, status, added, removed, unsure }) =>
      `${path} ${status} +${added} -${removed}${unsure ? ' ?' : ''}`,
  )

/** A fleet whose prompts each bring their own calls. */
export function historyBench(files: Record<string, string> = {}) {
  const bench = scriptedFleet([], files)
  const scripts: Record<string, ScriptedReply[]> = {}
  bench.engine.script(scripts)
  const at = (path: string) => join(bench.project, path)
  function begin(session: Session | null, prompt: string, ...calls: ScriptedReply[]): Session {
    scripts[prompt] = [...calls, { text: `Did ${prompt}` }]
    session?.tasks.send(prompt)
    return session ?? bench.start(prompt)
  }
  return Object.assign(bench, {
    at,
    scripts,
    begin,
    async run(...args: Parameters<typeof begin>): Promise<Session> {
      const session = begin(...args)
      await settled(bench.fleet, session)
      return session
    },
    read: (path: string) => (existsSync(at(path)) ? readFileSync(at(path), 'utf8') : null),
    put: (path: string, text: string | Buffer) => writeFileSync(at(path), text),
    /** All that the history holds, as one text. */
    stored(): string {
      const folder = join(bench.dataDir, 'history')
      return (existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [])
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
        .join('\n')
    },
  })
}
