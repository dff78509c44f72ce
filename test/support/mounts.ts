/** Real file systems for one process and its children. Root can write past any permission bit, but not past these. */
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa, type Options } from 'execa'
import { hasCode } from '../../main/workspace/file-errors.ts'

export const BUILT_CLI = join(import.meta.dirname, '..', '..', 'out', 'main', 'cli.js')
export const MB = 1024 * 1024

export const smallDisk = (folder: string, bytes: number): string[] => [
  '--size',
  `${bytes}`,
  '--tmpfs',
  folder,
]
export const readOnly = (folder: string): string[] => ['--ro-bind', folder, folder]

/** The words that go before a command, for it to see this machine with these mounts. */
export function withMounts(mounts: string[]): string[] {
  return ['bwrap', '--die-with-parent', '--dev-bind', '/', '/', ...mounts, '--']
}

export function runWithMounts(mounts: string[], command: string[], options: Options = {}) {
  const [program = '', ...args] = [...withMounts(mounts), ...command]
  return execa(program, args, { reject: false, input: '', ...options })
}

/** Fills the small disk that the folder is on, but for `left` bytes. Returns the function that frees it. */
export function fillDisk(folder: string, left = 0): () => void {
  const [spare, filler] = [join(folder, 'spare'), join(folder, 'filler')]
  writeFileSync(spare, Buffer.alloc(left))
  try {
    writeFileSync(filler, Buffer.alloc(64 * MB), { flag: 'a' })
    throw new Error(`${folder} is not on a small disk.`)
  } catch (error) {
    if (!hasCode(error, 'ENOSPC')) throw error
  }
  rmSync(spare)
  return () => rmSync(filler)
}
