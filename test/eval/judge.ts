import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import type { Attempt, Task } from './task.ts'

const PRELUDE = readFileSync(join(import.meta.dirname, 'prelude.py'), 'utf8')
const CHECK_MS = 120_000

export function layOut(folder: string, files: Attempt['files'] = {}): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name)
    mkdirSync(dirname(path), { recursive: true })
    if (content === null) rmSync(path)
    else writeFileSync(path, content)
  }
}

/** A whole Python program, which exits with 0 if the folder that it runs in is right. */
export function checkProgram(task: Task): string {
  const kept = Object.entries(task.files)
    .filter(([name]) => !('changes' in task && task.changes.includes(name)))
    .map(([name, content]) => `unchanged(${JSON.stringify(name)}, ${JSON.stringify(content)})`)
  return [PRELUDE, ...kept, 'check' in task ? task.check : '', ''].join('\n')
}

/**
 * Says what is wrong with the project and the answer, or null. The check runs the agent's code, so
 * `python` may be a command that starts it in a sandbox.
 */
export async function judge(
  task: Task,
  answer: string,
  project: string,
  [python, ...args]: [string, ...string[]],
): Promise<string | null> {
  const options = { cwd: project, input: checkProgram(task), timeout: CHECK_MS, reject: false }
  const { failed, stderr, shortMessage } = await execa(python, [...args, '-B', '-'], options)
  if (failed) return stderr.trim().split('\n').at(-1) || (shortMessage ?? 'The check failed.')
  if ('check' in task) return null
  if (!task.right.test(answer)) return 'The answer lacks the fact that was asked for.'
  return task.wrong.test(answer) ? 'The answer holds a wrong fact.' : null
}
