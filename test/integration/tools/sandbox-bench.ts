import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished, vi } from 'vitest'
import { type Bench, createBench } from '../../unit/tools/bench.ts'

export interface SandboxBench extends Bench {
  /** Runs a command that must work, and gives its output. */
  sh(command: string): Promise<string>
  /** The user's own git, outside the sandbox. */
  git(...args: string[]): Promise<string>
}

/** With a home folder of its own. It is not under /tmp, which the sandbox replaces. */
export function sandboxBench(): SandboxBench {
  const root = realpathSync(mkdtempSync('/var/tmp/flotilla мои файлы '))
  onTestFinished(() => rmSync(root, { recursive: true, force: true }))
  mkdirSync(join(root, 'home'))
  vi.stubEnv('HOME', join(root, 'home'))
  for (const name of ['XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'CARGO_HOME']) vi.stubEnv(name, undefined)
  onTestFinished(() => void vi.unstubAllEnvs())
  const bench = createBench('auto', root)
  bench.put(
    '../home/.gitconfig',
    '[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n',
  )
  return withShortcuts(bench)
}

export function withShortcuts(bench: Bench): SandboxBench {
  return Object.assign(bench, {
    async sh(command: string) {
      const result = await bench.run('shell', { command })
      expect(result, result.text).toMatchObject({ status: 'ok', sandbox: { on: true } })
      return result.text
    },
    git: async (...args: string[]) => (await execa('git', args, { cwd: bench.project })).stdout,
  })
}

/** A line that the guardrails cannot read, as with a script, so that it gets as far as the sandbox. */
export function unread(command: string): string {
  vi.stubEnv('LINE', command)
  return 'eval "$LINE"'
}

export async function repositoryBench(): Promise<SandboxBench> {
  const bench = sandboxBench()
  bench.put('a.txt', 'one\n')
  await bench.git('init')
  await bench.git('add', '-A')
  await bench.git('commit', '-m', 'First')
  return bench
}

/** A command's own process ids mean nothing outside its sandbox, so processes are found by their words. */
export async function processesWith(words: string): Promise<string[]> {
  const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'args='])
  return stdout.split('\n').filter((line) => line.includes(words))
}
