import { expect, test } from 'vitest'
import { applyPushes, type Synced } from '../../../renderer/store/pushes.ts'
import type { LoggedEvent } from '../../../shared/events.ts'
import { NO_FACTS } from '../../../shared/facts.ts'
import type { AppState, Push } from '../../../shared/pushes.ts'
import type { SessionRow } from '../../../shared/rail.ts'
import { EMPTY_SESSION } from '../../../shared/session-state.ts'
import { DEFAULT_SETTINGS } from '../../../shared/settings.ts'
import { applyToTranscript, type TranscriptItem } from '../../../shared/transcript.ts'

const ROW: SessionRow = {
  id: 'a',
  title: 'A',
  project: '/p',
  parent: null,
  kind: 'work',
  busy: false,
  inTask: false,
  pinned: false,
  archived: false,
  scratch: false,
  mode: 'auto',
  mark: 'idle',
  detail: null,
  createdAt: 0,
}
const APP: AppState = {
  rows: [ROW],
  settings: DEFAULT_SETTINGS,
  settingsError: null,
  storeProblem: null,
  engine: { name: null, kind: 'local', state: 'unloaded', loaded: null },
  catalogue: [],
  download: null,
  draft: '',
  lastOpen: null,
  inMemory: [],
  modelOptions: [],
  library: {
    models: [],
    unfinished: [],
    endpoints: [],
    machine: { memoryBytes: 0, gpu: false },
    error: null,
  },
  window: { kind: 'main' },
  paused: false,
  shortcutError: null,
  platform: 'linux',
  home: '/home/ana',
}

const streamed = (messageId: string, text: string): LoggedEvent => ({
  type: 'streamed',
  messageId,
  channel: 'text',
  text,
  at: 0,
})
const REPLY: LoggedEvent = {
  type: 'message',
  message: { id: 'm1', role: 'assistant', text: 'Hello', thought: '', calls: [] },
  frameId: 'f',
  parentId: null,
  at: 0,
}
const log = (session: string, events: LoggedEvent[]): Extract<Push, { type: 'session' }> => ({
  type: 'session',
  session,
  state: EMPTY_SESSION,
  items: events.reduce<readonly TranscriptItem[]>(applyToTranscript, []),
  earlier: null,
  facts: NO_FACTS,
  progress: { phase: 'waiting' },
  jobs: [],
  childAsks: [],
  tools: [],
  draft: '',
})
const opened = (events: LoggedEvent[]): Synced =>
  applyPushes({ app: APP, open: 'a', view: null }, [log('a', events)])

test('changes that come before the whole state are dropped, and later ones are merged', () => {
  const early = applyPushes({ app: null, open: null, view: null }, [
    { type: 'row', row: ROW },
    { type: 'app', state: { download: null } },
  ])
  expect(early.app).toBeNull()
  const { app } = applyPushes(early, [
    { type: 'app', state: APP },
    { type: 'app', state: { settingsError: 'bad' } },
  ])
  expect(app).toEqual({ ...APP, settingsError: 'bad' })
})

test('a changed row keeps its place and a new one goes last', () => {
  const { app } = applyPushes(opened([]), [
    { type: 'row', row: { ...ROW, id: 'b' } },
    { type: 'row', row: { ...ROW, mark: 'running' } },
  ])
  expect(app?.rows.map(({ id, mark }) => `${id} ${mark}`)).toEqual(['a running', 'b idle'])
})

test('pushes for a session that is no longer open change nothing', () => {
  const before = opened([REPLY])
  const after = applyPushes(before, [
    log('b', []),
    { type: 'event', session: 'b', event: streamed('m', 'x') },
    { type: 'progress', session: 'b', progress: null },
    { type: 'jobs', session: 'b', jobs: [] },
  ])
  expect(after.view).toBe(before.view)
})

test('a session opened in the middle of a reply goes on from the stored pieces', () => {
  const before = opened([streamed('m1', 'Hel'), REPLY, streamed('m2', 'Wor')])
  const after = applyPushes(before, [{ type: 'event', session: 'a', event: streamed('m2', 'ld') }])
  expect(after.view?.items).toMatchObject([{ text: 'Hello' }, { text: 'World', streaming: true }])
})

test('streamed text leaves the rail, the status and finished items as they were', () => {
  const before = opened([REPLY])
  const after = applyPushes(before, [{ type: 'event', session: 'a', event: streamed('m2', 'x') }])
  expect(after.app).toBe(before.app)
  expect(after.view?.state).toBe(before.view?.state)
  expect(after.view?.items[0]).toBe(before.view?.items[0])
})

test('the end of a task clears its progress, but an earlier end in the log does not', () => {
  const event: LoggedEvent = { type: 'task-ended', outcome: 'completed', at: 0 }
  const before = opened([event])
  expect(before.view?.progress).toEqual({ phase: 'waiting' })
  expect(applyPushes(before, [{ type: 'event', session: 'a', event }]).view?.progress).toBeNull()
})

test('a rewind to before the items that a window has makes it fetch the session again', () => {
  const paged = applyPushes({ app: APP, open: 'a', view: null }, [{ ...log('a', [REPLY]), earlier: 7 }])
  const rewound = (from: string): Push => ({
    type: 'event',
    session: 'a',
    event: {
      type: 'rewound',
      from,
      frameId: 'f',
      headId: null,
      bucket: 0,
      deadlineTold: null,
      reports: [],
      at: 0,
    },
  })
  expect(applyPushes(paged, [rewound('m1')]).view).toMatchObject({ items: [], stale: false })
  expect(applyPushes(paged, [rewound('m0')]).view?.stale).toBe(true)
})
