/** Asks the drivers, since asking llama.cpp would mean loading it. */
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { execa } from 'execa'

const TIMEOUT_MS = 3_000

/** Of the largest card. It is 0 where no driver says, and on Apple silicon, whose GPU shares the RAM. */
export async function gpuMemory(smi = nvidiaSmi(), cards = '/sys/class/drm'): Promise<number> {
  const answer = execa(smi, ['--query-gpu=memory.total', '--format=csv,noheader,nounits'], {
    reject: false,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  })
  // A driver that hangs holds its process past any signal, and the library would wait with it.
  const { stdout } = await Promise.race([answer, setTimeout(TIMEOUT_MS, { stdout: '' }, { ref: false })])
  const nvidia = `${stdout}`.split('\n').map((mebibytes) => Number(mebibytes) * 2 ** 20)
  const amd = (await readdir(cards).catch(() => [])).map((card) =>
    readFile(join(cards, card, 'device', 'mem_info_vram_total'), 'utf8').then(Number, () => 0),
  )
  return Math.max(0, ...[...nvidia, ...(await Promise.all(amd))].filter(Number.isFinite))
}

/** Never from PATH, which may hold a folder that an agent can write to. */
function nvidiaSmi(): string {
  if (process.platform !== 'win32') return '/usr/bin/nvidia-smi'
  return join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'nvidia-smi.exe')
}
