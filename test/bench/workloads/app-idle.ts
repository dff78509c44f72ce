import { setTimeout } from 'node:timers/promises'
import { LONG } from '../../support/many-sessions.ts'
import { watchWork } from '../app/process-tree.ts'
import type { Running } from '../app/running.ts'
import { open, SIZES, type Stage } from '../app/stage.ts'
import type { Result, Row } from '../report.ts'

/** V8 tidies its heap once, about half a minute after the last work. */
const SETTLE_MS = 45_000
const IDLE_MS = 20_000
/** Of one core. */
const ABOUT_NONE_PERCENT = 0.1

/** In the tray after a session has been read, beside an empty app with no window. They idle side by side. */
export async function appIdle(stage: Stage): Promise<Result> {
  const share = stage.smoke ? 0.2 : 1
  await using running = new AsyncDisposableStack()
  const empty = running.use((await stage.launchEmpty()).app)
  await empty.closeWindow()
  const apps: Running[] = []
  for (const size of SIZES) {
    const app = running.use((await stage.launch(size, { timers: true })).app)
    await open(app, LONG)
    await app.closeWindow()
    apps.push(app)
  }
  await setTimeout(SETTLE_MS * share)
  const watches = [empty, ...apps].map(({ pid }) => watchWork(pid))
  await setTimeout(IDLE_MS * share)
  const [floor, ...works] = watches
    .map((since) => since())
    .map(({ cpuMs, wakeUps }) => ({
      percent: (100 * cpuMs) / (IDLE_MS * share),
      perSecond: (1000 * wakeUps) / (IDLE_MS * share),
    }))
  const timers = await Promise.all(apps.map((app) => app.inMain((probed) => probed.timers())))
  const pages = await Promise.all(
    apps.map((app) => app.inMain(({ electron }) => electron.webContents.getAllWebContents().length)),
  )
  if (timers.flat().length > 0 || pages.some(Boolean))
    throw new Error(`In the tray there are ${pages.join(' and ')} pages, and these timers: ${timers.flat()}`)
  return {
    rows: works.flatMap(({ percent, perSecond }, index): Row[] => [
      {
        measure: `CPU, ${SIZES[index]}`,
        unit: '%',
        flotilla: percent,
        against: ['limit', ABOUT_NONE_PERCENT],
        target: { atMost: 1 },
      },
      {
        measure: `wake-ups, ${SIZES[index]}`,
        unit: '/s',
        flotilla: perSecond,
        against: ['empty app', floor?.perSecond ?? 0],
      },
    ]),
    notes: [
      `No timer waits, and no page is left. The empty app used ${floor?.percent.toFixed(3)}% of a core.`,
    ],
    details: { floor, works },
  }
}
