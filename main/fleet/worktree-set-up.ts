import { messageOf } from '../../shared/errors.ts'
import { clipped, watch } from '../tools/command-report.ts'
import { commandEnvironment } from '../workspace/commands/environment.ts'
import { CommandOutput } from '../workspace/commands/output.ts'
import { startPosixTree } from '../workspace/commands/posix-tree.ts'
import { startWindowsTree } from '../workspace/commands/windows-tree.ts'

export interface SetUp {
  command: string
  /** Where it runs, and the user's own folder. */
  folder: string
  project: string
  signal: AbortSignal
  /** The tail of what it has printed so far. */
  output(tail: string): void
}

const LIMIT = { maxChars: 8000, maxTokens: 8000 }

/**
 * Runs a project's set-up command, and leaves nothing of it running. It is the user's own and usually
 * needs the network, so it has no sandbox. Resolves with null if it passed, and never rejects.
 */
export async function runSetUp(setUp: SetUp): Promise<{ cause: string; output: string } | null> {
  const { command, folder, project } = setUp
  const output = new CommandOutput()
  const failure = (cause: string) => ({ cause, output: clipped(output, LIMIT) })
  try {
    const env = { ...(await commandEnvironment()), FLOTILLA_PROJECT: project }
    const start = process.platform === 'win32' ? startWindowsTree : startPosixTree
    const tree = await start({ command, cwd: folder, env, onOutput: (text) => output.add(text) })
    const exit = await watch(tree.exited, output, Number.POSITIVE_INFINITY, { ...LIMIT, ...setUp })
    await tree.stop()
    if (typeof exit === 'string') return failure('was stopped')
    if (exit.code === 0) return null
    return failure(exit.code === null ? 'was killed' : `failed with exit code ${exit.code}`)
  } catch (error) {
    return failure(`could not start: ${messageOf(error)}`)
  }
}
