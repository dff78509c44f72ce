import { basename } from 'node:path'
import { execa } from 'execa'
import { until } from './waiting.ts'

/** Each command line with its environment behind it. */
const LIST = [process.platform === 'darwin' ? '-AEww' : 'axeww', '-o', 'pid=,pgid=,state=,command=']

/** The live processes that are in the app's group, or that carry the name of the soak's folder, as all others do. */
export async function processesOf(group: number, root: string): Promise<number[]> {
  const { stdout } = await execa('ps', LIST)
  return stdout.split('\n').flatMap((line) => {
    const [pid, pgid, state] = line.trim().split(/\s+/, 3)
    const belongs = Number(pgid) === group || line.includes(basename(root))
    // In a container, nothing may ever reap a zombie.
    return belongs && !state?.startsWith('Z') ? Number(pid) : []
  })
}

/** Waits for a dead app's processes to end by themselves. Those that do not are ended, and named. */
export async function leftovers(group: number, root: string): Promise<string[]> {
  let left: number[] = []
  async function noneLeft(): Promise<boolean> {
    left = await processesOf(group, root)
    return left.length === 0
  }
  if (await until(noneLeft, 'Processes are left.', 60).catch(() => left.length === 0 && noneLeft())) return []
  const { stdout } = await execa('ps', ['-ww', '-o', 'args=', '-p', left.join(',')], { reject: false })
  await execa('kill', ['-s', 'KILL', ...left.map(String)], { reject: false })
  return stdout.split('\n').map((command) => `A process is left: ${command.slice(0, 200)}`)
}
