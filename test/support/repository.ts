/** Real git, as a user runs it. */
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

export function gitIn(cwd: string, ...args: string[]): string {
  return execFileSync('git', ['-c', 'core.quotePath=false', ...args], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trimEnd()
}

/** Makes the folder a repository, and commits what it holds unless told not to. */
export function makeRepository(folder: string, { commit = true } = {}): void {
  gitIn(folder, 'init', '--quiet', '--initial-branch=main')
  gitIn(folder, 'config', 'user.name', 'Анна')
  gitIn(folder, 'config', 'user.email', 'anna@example.test')
  if (commit) commitAll(folder, 'First')
}

export function commitAll(folder: string, message: string): void {
  gitIn(folder, 'add', '--all')
  gitIn(folder, 'commit', '--quiet', '--allow-empty', '--message', message)
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
}

/** Null when there is no such file. */
export function fileIn(folder: string, name: string): string | null {
  return existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : null
}
