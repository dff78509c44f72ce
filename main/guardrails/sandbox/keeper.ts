/** Keeps a room for as long as its pipe is open, and then tidies up. The pipe also closes when Flotilla is killed. */
import { spawn } from 'node:child_process'
import { mkdir, mkdtemp, realpath } from 'node:fs/promises'
import type { Socket } from 'node:net'
import { join } from 'node:path'
import { within } from '../../base/waiting.ts'
import type { Driver, Room } from './driver.ts'

/** A file with this ending in a room's folder lists paths, one a line, that must not come to exist. */
export const WATCH_LIST = '.watched'

const PATIENCE_MS = 10_000

const SCRIPT = `
trap : TERM INT HUP
"$@" 3>&1
cat "$FOLDER"/*${WATCH_LIST} 2>/dev/null | while IFS= read -r path; do
  if [ -e "$path" ] || [ -L "$path" ]; then mv "$path" "$path.blocked-$$"; fi
done
chmod -R u+rwx "$FOLDER" "$OWN_TMP" 2>/dev/null
rm -rf "$FOLDER" "$OWN_TMP"
`

export interface KeptRoom extends Room {
  /** Where commands see the temporary folder. */
  tmpInside: string
  /** Settles once the room has been tidied away, for whatever reason. */
  gone: Promise<void>
  close(): Promise<void>
}

/** Rejects with the sandbox's own complaint when the system does not let it start. */
export async function openRoom(driver: Driver, parent: string): Promise<KeptRoom> {
  await mkdir(parent, { recursive: true, mode: 0o700 })
  const folder = await realpath(await mkdtemp(join(parent, 'flotilla-sandbox-')))
  const { outside, inside } = await driver.tmpFor(folder)
  const keeper = spawn('/bin/sh', ['-c', 'eval "$KEEPER"', 'sh', ...driver.holder], {
    cwd: '/',
    detached: true,
    env: {
      PATH: '/usr/bin:/bin:/run/current-system/sw/bin',
      KEEPER: SCRIPT,
      FOLDER: folder,
      OWN_TMP: outside,
    },
  })
  keeper.stdin.on('error', () => {})
  const handles = [keeper, ...([keeper.stdin, keeper.stdout, keeper.stderr] as Socket[])]
  const gone = new Promise<void>((resolve) => keeper.once('close', resolve))
  async function close(): Promise<void> {
    for (const handle of handles) handle.ref()
    keeper.stdin.end()
    await within(gone, PATIENCE_MS)
    for (const handle of handles) handle.unref()
  }

  let [said, complaint] = ['', '']
  const ready = Promise.withResolvers<void>()
  keeper.on('error', ready.reject)
  keeper.stderr.setEncoding('utf8').on('data', (text) => {
    complaint += text
  })
  keeper.stdout.setEncoding('utf8').on('data', (text) => {
    said += text
    if (said.includes('ready\n')) ready.resolve()
  })
  void gone.then(() => ready.reject(new Error(complaint.trim() || 'its program ended at once')))
  if ((await within(ready.promise, PATIENCE_MS)) === 'late') {
    void close()
    throw new Error('it did not start in time')
  }
  // An idle sandbox must not keep the command line from ending.
  for (const handle of handles) handle.unref()
  const pid = Number(/"child-pid": *(\d+)/.exec(said)?.[1])
  return { folder, tmp: outside, tmpInside: inside, pid, gone, close }
}
