import type { Trial } from '../../shared/rules.ts'
import { readCommandLine } from './command/line.ts'
import { HOLE } from './command/words.ts'
import { openGuard, type Permissions } from './guard.ts'
import type { Folders } from './place.ts'

const MAX_LISTED = 12

/** What the rules alone make of a command, which is not run. */
export async function tryCommand(
  command: string,
  folders: Folders,
  rules: ReturnType<Permissions['rules']>,
): Promise<Trial> {
  const permissions = { rules: () => rules, grants: () => [], grant() {} }
  async function judgeIn(mode: 'ask' | 'auto') {
    const guard = await openGuard({ ...folders, mode: () => mode, permissions }, 'shell')
    return guard.judge({ kind: 'command', command, sandbox: { on: true } })
  }
  // In the sandbox only a rule holds `auto` back, and only a rule lets `ask` go ahead.
  const [strict, lenient] = [await judgeIn('auto'), await judgeIn('ask')]
  const decided = strict.verdict !== 'allow' ? strict : lenient.verdict === 'allow' ? lenient : null
  const { all } = await readCommandLine(command, folders.project)
  const texts = all
    .filter(({ program }) => program)
    .map(({ program, words }) =>
      [program, ...words.slice(1).map(({ text }) => text)].join(' ').replaceAll(HOLE, '…'),
    )
  return {
    verdict: decided?.verdict ?? null,
    why: decided?.why ?? 'No rule applies, so the session’s mode decides.',
    commands: [...new Set(texts)].slice(0, MAX_LISTED),
  }
}
