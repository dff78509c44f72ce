import { expect, onTestFinished, test } from 'vitest'
import { judge, layOut } from '../../eval/judge.ts'
import type { Attempt, Task } from '../../eval/task.ts'
import { TASKS } from '../../eval/tasks/index.ts'
import { makeFolders } from '../../support/folders.ts'

const PYTHON = process.platform === 'win32' ? 'python' : 'python3'

function faultOf(task: Task, { files, answer = 'Done.' }: Attempt): Promise<string | null> {
  const { project, remove } = makeFolders({})
  onTestFinished(remove)
  layOut(project, task.files)
  layOut(project, files)
  return judge(task, answer, project, [PYTHON])
}

test.for(TASKS)(
  'the check of $name fails untouched and on a near miss, and passes the solution',
  async (task) => {
    const faults = await Promise.all([{}, task.nearMiss, task.solution].map((each) => faultOf(task, each)))
    expect(faults).toEqual([expect.any(String), expect.any(String), null])
  },
)

test('a right result fails if a file that the task does not name was changed', async () => {
  const task = TASKS.find(({ name }) => name === 'delete-file') as Task
  const files = { ...task.solution.files, 'notes.txt': null }
  expect(await faultOf(task, { files })).toBe('notes.txt does not exist.')
})

test('code that exits with 0 when it is imported does not pass', async () => {
  const task = TASKS.find(({ name }) => name === 'fix-bug') as Task
  expect(await faultOf(task, { files: { 'stats.py': 'raise SystemExit(0)\n' } })).toContain('SystemExit')
})

test('a third of each level is held out', () => {
  const heldOut = TASKS.filter((task) => task.heldOut).map(({ level }) => level)
  expect(TASKS).toHaveLength(21)
  expect(heldOut).toEqual(['easy', 'easy', 'easy', 'medium', 'medium', 'hard', 'hard'])
})
