import { once } from 'node:events'
import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { runIsolated } from '../../../main/isolate/isolate.ts'
import { png } from '../../support/image-files.ts'

const small = { bytes: png(), format: 'PNG', name: 'a.png' } as const
const large = { ...small, bytes: png(4_000, 4_000) }
const doing = 'Decoding a.png'

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

describe('an isolate', { timeout: 60_000 }, () => {
  test('stops a routine at its time, its memory or its signal, and runs the next', async () => {
    await expect(runIsolated('decode-image', large, { doing, timeoutMs: 1 })).rejects.toThrow(
      'Decoding a.png took over 0.001 s, and was stopped.',
    )
    await expect(runIsolated('decode-image', large, { doing, memoryMb: 20 })).rejects.toThrow(
      'Decoding a.png needed over 20 MB of memory, and was stopped.',
    )

    const controller = new AbortController()
    const stopped = Array.from({ length: 4 }, () =>
      runIsolated('decode-image', large, { doing, signal: controller.signal }),
    )
    const next = runIsolated('decode-image', small, { doing })
    setImmediate(() => controller.abort(new Error('Stopped.')))
    for (const result of await Promise.allSettled(stopped))
      expect(result).toMatchObject({ reason: { message: 'Stopped.' } })
    expect(await next).toMatchObject({ width: 96, height: 64 })
  })

  test('ends when its owner is killed', async () => {
    const script = `
      import { subscribe } from 'node:diagnostics_channel'
      import { runIsolated } from ${JSON.stringify(new URL('../../../main/isolate/isolate.ts', import.meta.url))}
      let child
      subscribe('child_process', ({ process }) => (child = process))
      await runIsolated('decode-image', { bytes: Buffer.from('${small.bytes.toString('hex')}', 'hex'), format: 'PNG' }, {})
      console.log(String(child.pid))
      setInterval(() => {}, 1000)`
    const owner = execa(process.execPath, ['--input-type=module', '-e', script], { reject: false })
    const pid = Number(String(await once(owner.stdout, 'data')))
    expect(isAlive(pid)).toBe(true)
    owner.kill('SIGKILL')
    await expect.poll(() => isAlive(pid), { timeout: 20_000 }).toBe(false)
  })
})
