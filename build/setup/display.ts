import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Readable } from 'node:stream'

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}

/** Resolves with the first thing that a helper prints, which is its way of saying that it is ready. */
function firstOutput(child: ChildProcess): Promise<string> {
  return Promise.race([
    once(child.stdout as Readable, 'data').then(([data]) => String(data).trim()),
    once(child, 'exit').then(([code]) =>
      Promise.reject(new Error(`${child.spawnfile} exited with status ${code}`)),
    ),
  ])
}

export interface VirtualDisplay {
  /** The value for `DISPLAY`. */
  name: string
  /** Resolves once a tray is on the screen, with the function that ends it. */
  startTray(): Promise<() => void>
  stop(): void
}

/** An X server with a window manager, and no tray yet. */
export async function startDisplay(): Promise<VirtualDisplay> {
  const helpers: ChildProcess[] = []
  const env = { ...process.env }
  const start = (command: string, args: string[]): ChildProcess => {
    const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'ignore'] })
    helpers.unshift(child)
    return child
  }
  const stop = (): void => {
    process.off('exit', stop)
    for (const helper of helpers.splice(0)) helper.kill()
  }
  const fail = (error: Error): never => {
    stop()
    throw new Error(`No display could be started (${error.message}). Run: npm run setup`)
  }
  async function startTray(): Promise<() => void> {
    const tray = start('trayer', ['--widthtype', 'request', '--align', 'right'])
    const shown = start('xdotool', ['search', '--sync', '--onlyvisible', '--class', 'trayer'])
    await Promise.race([once(shown, 'exit'), firstOutput(tray)]).catch(fail)
    return () => void tray.kill()
  }
  process.once('exit', stop)
  // With -displayfd the server picks a free number, so several runs can go on at once.
  const server = start('Xvfb', ['-displayfd', '1', '-screen', '0', '1920x1200x24', '-nolisten', 'tcp'])
  const name = `:${await firstOutput(server).catch(fail)}`
  env.DISPLAY = name
  // Without a window manager, windows cannot lose the focus, minimise or maximise.
  await firstOutput(start('openbox', ['--sm-disable', '--startup', 'echo ready'])).catch(fail)
  return { name, startTray, stop }
}
