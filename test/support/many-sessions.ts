/** Fills a data folder as months of use would, through the real store, with no model. */
import { randomUUID } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { openDatabase } from '../../main/store/database.ts'
import { Store } from '../../main/store/store.ts'
import type { SessionEvent } from '../../shared/events.ts'
import type { AssistantMessage, Message, ToolCall, ToolResult } from '../../shared/messages.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import { EMPTY_SESSION } from '../../shared/session-state.ts'
import { SampleText } from './sample-text.ts'

export interface FleetSize {
  sessions: number
  /** Of the one long session. The others have ten. */
  messages: number
}

/** Both are pinned. The long one's last task is the same at every size. */
export const LONG = {
  id: 'long',
  title: 'The long session',
  first: 'Where it began.',
  last: 'Where it stands.',
}
export const SHORT = { id: 'short', title: 'A short session', last: 'That was quick.' }
/** It is in the long session's first answer, and nowhere else. */
export const RARE_WORD = 'quillwort'

const PROJECTS = ['shop', 'notes', 'billing', 'website', 'mobile', 'infra']
const TOOLS = ['search', 'read', 'edit', 'shell'].map((name) => ({ name, description: name, parameters: {} }))
const MESSAGES_A_TASK = 10
const TASKS_A_FRAME = 10
const DAY_MS = 86_400_000

/** The events of one session, as its tasks would have logged them. */
class History {
  readonly events: SessionEvent[] = []
  #frameId = ''
  #headId: string | null = null

  startFrame(): void {
    this.#frameId = randomUUID()
    this.#headId = null
    const system = new SampleText(0).words(500)
    this.events.push({
      type: 'frame-started',
      frame: { id: this.#frameId, system, tools: TOOLS, createdAt: 0 },
    })
  }

  /** A prompt, four calls with their results, and an answer. */
  task(sample: SampleText, { prompt = sample.words(20), ending = '' } = {}): void {
    const promptId = randomUUID()
    this.events.push(
      { type: 'prompt-queued', promptId, text: prompt },
      { type: 'task-started', promptId, maxTurns: 100 },
      { type: 'engine-ready', model: 'sample', window: 32_768, windowSource: 'model', budget: 28_672 },
    )
    this.#add({ id: randomUUID(), role: 'user', source: 'prompt', text: prompt })
    const path = `src/${sample.words(2, '/')}.ts`
    const [old, added] = [sample.code(1), sample.code(1)]
    const diff = { path, patch: `@@ -1 +1 @@\n-${old}\n+${added}`, added: 1, removed: 1, created: false }
    const steps: (Omit<ToolCall, 'id'> & { result: Omit<ToolResult, 'status'> })[] = [
      { name: 'search', arguments: { pattern: sample.words(1) }, result: { text: sample.code(5) } },
      { name: 'read', arguments: { path }, result: { text: sample.code(25), summary: '25 lines' } },
      { name: 'edit', arguments: { path, old, new: added }, result: { text: `Edited ${path}.`, diff } },
      {
        name: 'shell',
        arguments: { command: 'npm test' },
        result: { text: sample.words(40), summary: 'exit 0' },
      },
    ]
    for (const { result, ...step } of steps) {
      const call = { id: randomUUID(), ...step }
      this.#turn({ thought: sample.words(30), text: sample.words(sample.below(2) * 12), calls: [call] })
      this.events.push({ type: 'tool-started', callId: call.id })
      this.#add({ id: randomUUID(), role: 'tool', callId: call.id, name: call.name, status: 'ok', ...result })
    }
    this.#turn({ thought: '', text: `${sample.section()}\n\n${ending}`, calls: [] })
    this.events.push({ type: 'task-ended', outcome: 'completed' })
  }

  #turn(reply: Omit<AssistantMessage, 'id' | 'role'>): void {
    const call = { replyId: randomUUID(), model: 'sample', source: 'task' } as const
    const usage = { input: 4000, cached: 4000, output: 100 }
    this.events.push(
      { type: 'turn-started', ...call, frameId: this.#frameId, input: usage.input },
      { type: 'streamed', messageId: call.replyId, channel: 'text', text: reply.text },
    )
    this.#add({ id: call.replyId, role: 'assistant', ...reply })
    this.events.push({
      type: 'turn-ended',
      ...call,
      usage,
      spent: 4100,
      firstTokenMs: 200,
      tokensPerSecond: 30,
    })
  }

  #add(message: Message): void {
    this.events.push({ type: 'message', message, frameId: this.#frameId, parentId: this.#headId })
    this.#headId = message.id
  }
}

function longHistory(messages: number): SessionEvent[] {
  const history = new History()
  const tasks = messages / MESSAGES_A_TASK
  for (let done = 0; done < tasks; done++) {
    const sample = new SampleText(tasks - done)
    if (done % TASKS_A_FRAME === 0) {
      const sizes = { before: 28_000, after: 3000 }
      if (done > 0)
        history.events.push({ type: 'compacted', summary: RECAP, by: 'model', manual: false, ...sizes })
      history.startFrame()
    }
    if (done === 0) history.task(sample, { prompt: LONG.first, ending: `It was the ${RARE_WORD}.` })
    else history.task(sample, done === tasks - 1 ? { ending: LONG.last } : {})
  }
  return history.events
}

const RECAP = new SampleText(0).words(150)

function shortHistory(seed: number): SessionEvent[] {
  const history = new History()
  history.startFrame()
  history.task(new SampleText(seed), { ending: SHORT.last })
  return history.events
}

/** Of every hundred sessions, ten are children, two have a diamond, one has failed and five are archived. */
function marksOf(number: number): SessionEvent[] {
  const place = number % 100
  if (place === 11 || place === 61) return []
  if (place === 21) {
    const error = { kind: 'endpoint', message: 'The server stopped answering.' } as const
    return [{ type: 'seen' }, { type: 'task-ended', outcome: 'failed', error }]
  }
  return place % 20 === 7 ? [{ type: 'seen' }, { type: 'archived', archived: true }] : [{ type: 'seen' }]
}

/** No app may be running on the folder. The projects' folders are made in `projectsDir`. */
export function addManySessions(dataDir: string, projectsDir: string, size: FleetSize): void {
  const db = openDatabase(dataDir)
  db.pragma('synchronous = OFF')
  const store = new Store(db)
  const projects = PROJECTS.map((name) => join(projectsDir, name))
  for (const project of projects) mkdirSync(project, { recursive: true })
  let at = Date.now() - 30 * DAY_MS

  function add(id: string, title: string, place: number, parent: string | null, rest: SessionEvent[]): void {
    const project = projects[place % projects.length] ?? null
    const first: SessionEvent[] = [
      { type: 'session-created', project, mode: 'auto', kind: 'work', overlay: {}, parent, scratch: false },
      { type: 'titled', title, by: 'model' },
    ]
    const events = [...first, ...rest].map((event) => ({ ...event, at: ++at }))
    store.append(id, events, events.reduce(applyToSession, EMPTY_SESSION))
  }

  const pinned: SessionEvent[] = [{ type: 'seen' }, { type: 'pinned', pinned: true }]
  for (let number = 0; number < size.sessions - 2; number++) {
    const owner = number % 10 === 9 ? number - 1 : number
    const title = new SampleText(number).words(4)
    const parent = owner === number ? null : `s${owner}`
    add(`s${number}`, title, owner, parent, [...shortHistory(number), ...marksOf(number)])
  }
  add(SHORT.id, SHORT.title, 2, null, [...shortHistory(0), ...pinned])
  add(LONG.id, LONG.title, 2, null, [...longHistory(size.messages), ...pinned])
  db.close()
}
