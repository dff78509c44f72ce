/** What Linux knows of a process and all its descendants. */
import { readdirSync, readFileSync } from 'node:fs'

function tasksOf(pid: number): string[] {
  return readdirSync(`/proc/${pid}/task`).map((task) => `/proc/${pid}/task/${task}`)
}

function treeOf(pid: number): number[] {
  if (process.platform !== 'linux') throw new Error('This workload reads /proc, so it runs on Linux only.')
  const children = tasksOf(pid).flatMap((task) => read(`${task}/children`).match(/\d+/g) ?? [])
  return [pid, ...children.flatMap((child) => treeOf(Number(child)))]
}

/** A thread can end between the listing and the reading. */
function read(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return ''
  }
}

const field = (text: string, name: string): number =>
  Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0)
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)

/** The proportional set size, which counts a page that several processes share once in all. */
export function proportionalMb(pid: number): number {
  return (sum(treeOf(pid).map((each) => field(read(`/proc/${each}/smaps_rollup`), 'Pss'))) * 1024) / 1e6
}

/** Returns a function that tells how much the tree's threads have run, and how often they have woken, since. */
export function watchWork(pid: number): () => { cpuMs: number; wakeUps: number } {
  const sample = (): Map<string, { ns: number; sleeps: number }> =>
    new Map(
      treeOf(pid)
        .flatMap(tasksOf)
        .map((task) => [
          task,
          {
            ns: Number.parseInt(read(`${task}/schedstat`) || '0', 10),
            sleeps: field(read(`${task}/status`), 'voluntary_ctxt_switches'),
          },
        ]),
    )
  const before = sample()
  return () => {
    const now = [...sample()]
    const since = (key: 'ns' | 'sleeps'): number =>
      sum(now.map(([task, figures]) => Math.max(0, figures[key] - (before.get(task)?.[key] ?? 0))))
    return { cpuMs: since('ns') / 1e6, wakeUps: since('sleeps') }
  }
}
