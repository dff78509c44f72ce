import { LONG } from '../../support/many-sessions.ts'
import { type PacedReply, startPacedEndpoint } from '../../support/paced-endpoint.ts'
import { SampleText } from '../../support/sample-text.ts'
import { SCRIPTED_MODEL } from '../../support/scripted-endpoint.ts'
import { jumpToLatest, type Smoothness, send, watchTask } from '../app/page.ts'
import type { Running } from '../app/running.ts'
import { quantile } from '../app/samples.ts'
import { open, SIZES, type Stage } from '../app/stage.ts'
import type { Result, Row } from '../report.ts'

const LONG_TASK_MS = 50
const KEY_MS = 80
const OTHERS = 7
const BACKGROUND = 'Write for a long time.'
const EIGHT = '8 streams'

/** The prompts name the rows. A model writes 50 tokens a second, and the 200 KB come a hundred times as fast. */
function replies(share: number): Record<string, PacedReply> {
  const sample = new SampleText(1)
  const model = { chars: 4, chunksPerSecond: 50 }
  const flood = { chars: 100, chunksPerSecond: 250 }
  return {
    '200 KB Markdown': { text: sample.markdown(200_000 * share), ...flood },
    '200 KB code': { text: `\`\`\`ts\n${sample.code(3220 * share)}\n\`\`\``, ...flood },
    [EIGHT]: { text: sample.markdown(1800 * share), ...model },
    [BACKGROUND]: { text: sample.markdown(20_000), ...model },
  }
}

/** Sends a prompt to the long session, and types until its task has ended. The events come in as the system's do. */
async function typeThrough(app: Running, prompt: string, scrolling: boolean): Promise<Smoothness> {
  await app.inPage(jumpToLatest)
  const watched = app.inPage(watchTask)
  await app.inPage(send, { type: 'prompt.send', session: LONG.id, text: prompt })
  let step = 0
  const keys = setInterval(() => {
    step += 1
    // A second each: following the end, scrolling up, and scrolling down.
    const wheel = scrolling ? ([0, 240, -480][Math.floor(step / 12) % 3] ?? 0) : 0
    if (step % 36 === 0) void app.inPage(jumpToLatest)
    void app.inMain(
      async ({ page }, { keyCode, deltaY }: { keyCode: string; deltaY: number }) => {
        const contents = await page
        for (const type of ['keyDown', 'char', 'keyUp'] as const) contents.sendInputEvent({ type, keyCode })
        if (deltaY !== 0) contents.sendInputEvent({ type: 'mouseWheel', x: 600, y: 300, deltaY })
      },
      { keyCode: 'typing on '.charAt(step % 10), deltaY: wheel },
    )
  }, KEY_MS)
  const seen = await watched.finally(() => clearInterval(keys))
  const typed = await app.inPage(
    () => document.querySelector<HTMLTextAreaElement>('.composer textarea')?.value,
  )
  if (seen.keys.length === 0 || !typed) throw new Error('The keys did not reach the composer.')
  if (seen.outcome !== 'completed') throw new Error(`The task "${prompt}" ended as ${seen.outcome}.`)
  if (scrolling && seen.keysAway === 0) throw new Error('The wheel did not scroll the transcript.')
  return seen
}

/** Typing while eight sessions stream, and typing and scrolling while 200 KB stream into the long one. */
export async function appTyping(stage: Stage): Promise<Result> {
  const scripted = replies(stage.smoke ? 0.25 : 1)
  const endpoint = await startPacedEndpoint(scripted)
  const config = {
    endpoint: endpoint.url,
    model: SCRIPTED_MODEL,
    context: 500_000,
    titles: false,
    recaps: false,
  }
  const rows: Row[] = []
  const notes: string[] = []
  const details: Record<string, Smoothness> = {}
  try {
    for (const size of SIZES) {
      await using app = (await stage.launch(size, { config })).app
      await open(app, LONG)
      for (const prompt of Object.keys(scripted).filter((name) => name !== BACKGROUND)) {
        for (let others = 0; prompt === EIGHT && others < OTHERS; others++)
          await app.inPage(send, {
            type: 'session.start',
            project: stage.project,
            mode: 'auto',
            worktree: false,
            text: BACKGROUND,
          })
        const seen = await typeThrough(app, prompt, prompt !== EIGHT)
        if (prompt === EIGHT && endpoint.writing() !== OTHERS)
          throw new Error(`${endpoint.writing()} other sessions were streaming, and not ${OTHERS}.`)
        const { longTasks, keys, keysAway } = seen
        const measure = `${prompt}, ${size}`
        const [median, high, most] = [0.5, 0.95, 1].map((share) => quantile(keys, share).toFixed(0))
        const flotilla = Math.max(0, ...longTasks)
        rows.push({ measure, unit: 'ms', flotilla, against: ['limit', LONG_TASK_MS], target: { atMost: 1 } })
        notes.push(
          `${measure}: ${longTasks.length} long tasks, ${seen.chars} characters; ${keys.length} keys (${keysAway} scrolled up), to paint: median ${median}, 95% ${high}, most ${most} ms`,
        )
        details[measure] = seen
      }
    }
  } finally {
    await endpoint.stop()
  }
  return {
    rows,
    notes: ['The figure is the longest task over 50 ms, and 0 if there was none.', ...notes],
    details,
  }
}
