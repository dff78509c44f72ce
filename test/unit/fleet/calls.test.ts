import { expect, test } from 'vitest'
import { exportJson } from '../../../main/fleet/export.ts'
import { applyToCalls, NO_CALLS } from '../../../shared/calls.ts'
import type { CallSource, LoggedEvent, SessionEvent, Usage } from '../../../shared/events.ts'

let ids = 0
const nextId = () => `id-${ids++}`
const ready = (endpoint?: true): SessionEvent => ({
  type: 'engine-ready',
  model: 'a',
  window: 8192,
  windowSource: 'setting',
  budget: 6144,
  endpoint,
})
const frame = (system = 'Help.'): SessionEvent => ({
  type: 'frame-started',
  frame: { id: nextId(), system, tools: [], createdAt: 0 },
})
const message = (id = nextId()): SessionEvent => ({
  type: 'message',
  message: { id, role: 'user', source: 'prompt', text: '' },
  frameId: '',
  parentId: null,
})
const rewound = (headId: string | null): SessionEvent => ({
  type: 'rewound',
  frameId: '',
  headId,
  from: 'first',
  bucket: 0,
  deadlineTold: null,
  reports: [],
})

/** A prompt, a call and its reply. Every reply takes 50 tokens. */
function call(
  input: number | null,
  cached: number | null,
  { model = 'a', replyId = nextId(), source = 'task' as CallSource } = {},
): SessionEvent[] {
  const usage: Usage | null = input === null ? null : { input, cached, output: 50 }
  const started: SessionEvent = {
    type: 'turn-started',
    replyId,
    frameId: '',
    model,
    source,
    input: input ?? 0,
  }
  const ended: SessionEvent = {
    type: 'turn-ended',
    replyId,
    model,
    source,
    usage,
    firstTokenMs: 120,
    tokensPerSecond: 30,
    spent: 0,
  }
  return source === 'task' ? [message(), started, message(replyId), ended] : [started, ended]
}

type Steps = (SessionEvent | SessionEvent[])[]
const logged = (steps: Steps): LoggedEvent[] =>
  [frame(), ...steps.flat()].map((event) => ({ ...event, at: 1_500 }))
const recordsOf = (steps: Steps) => logged(steps).reduce(applyToCalls, NO_CALLS).records
const FIRST = call(1000, 0, { replyId: 'first' })

test.each<[string, Steps, string | null]>([
  ['a first call that read everything', [FIRST], null],
  ['a first call that reused the shared opening', [call(1000, 900)], null],
  ['a call that kept the prompt and the reply before it', [FIRST, call(1200, 1050)], null],
  ['a call after a reply whose last token was never evaluated', [FIRST, call(1200, 1049)], null],
  ['a call that lost two tokens', [FIRST, call(1200, 1048)], 'evicted'],
  ['a call that kept only the opening', [FIRST, call(1200, 900)], 'evicted'],
  ['a call after a title', [FIRST, call(90, 0, { source: 'title' }), call(1200, 1050)], null],
  ['a title', [FIRST, call(90, 0, { source: 'title' })], null],
  ['a call that lost what came before a failed one', [FIRST, call(null, null), call(1200, 0)], 'evicted'],
  ['a call whose cached tokens are not reported', [FIRST, call(1200, null)], null],
  ['a call on another model', [FIRST, call(1300, 0, { model: 'b' })], 'model'],
  [
    'the second call on that model',
    [FIRST, call(1300, 0, { model: 'b' }), call(1400, 1350, { model: 'b' })],
    null,
  ],
  [
    'an edit that went back to a checkpoint',
    [FIRST, call(3000, 1050), rewound('first'), call(1100, 1050)],
    null,
  ],
  [
    'an edit that went back to the opening',
    [FIRST, call(3000, 1050), rewound('first'), call(1100, 900)],
    'edited',
  ],
  ['a loss two calls after an edit', [FIRST, rewound('first'), call(1100, 1050), call(1200, 0)], 'evicted'],
  ['an edit of the first prompt that kept the opening', [FIRST, rewound(null), call(1000, 900)], null],
  ['an edit of the first prompt that kept nothing', [FIRST, rewound(null), call(1000, 0)], 'edited'],
  ['a fresh start that kept the opening', [FIRST, frame(), call(950, 900)], null],
  ['a fresh start that kept nothing', [FIRST, frame(), call(950, 0)], 'fresh-start'],
  ['a fresh start on another model', [FIRST, frame(), call(950, 0, { model: 'b' })], 'model'],
  ['a fresh start with another system prompt', [FIRST, frame('Other.'), call(950, 20)], 'opening'],
  ['another system prompt that was ready', [FIRST, frame('Other.'), call(950, 900)], null],
  ["an endpoint's call that lost part of a block", [ready(true), FIRST, call(1200, 1040)], null],
  ["an endpoint's call that lost the reply", [ready(true), FIRST, call(1200, 1000)], 'evicted'],
])('%s is given the right cause, or none', (_what, steps, cause) => {
  expect(recordsOf(steps).at(-1)?.cause).toBe(cause)
})

test.each<[string, boolean, Steps]>([
  ['more than earlier calls had sent', true, [ready(true), FIRST, call(1200, 1150)]],
  ['more than its whole prompt', true, [ready(true), call(1000, 1001)]],
  ['all that earlier calls had sent', false, [ready(true), FIRST, call(1200, 1051)]],
  ['the shared opening', false, [ready(true), call(1000, 900)]],
  ['what a failed call had read', false, [ready(true), FIRST, call(null, null), call(1200, 1150)]],
  [
    'the prompt that it retries',
    false,
    [ready(true), FIRST, call(1200, 1050), rewound('first'), call(1200, 1199)],
  ],
  ['what the local engine warmed', false, [ready(), FIRST, call(1200, 1150)]],
])('a claim to have cached %s is flagged: %s', (_what, flagged, steps) => {
  expect(recordsOf(steps).at(-1)?.overclaimed).toBe(flagged)
})

test("a call is recorded before it ends, and stops running when the app's death ends its task", () => {
  const begun = call(null, null).slice(0, 2)
  expect(recordsOf([begun])).toMatchObject([{ step: 0, running: true, input: null }])
  expect(recordsOf([begun, { type: 'task-ended', outcome: 'cancelled' }])).toMatchObject([{ running: false }])
})

test('the export has every call, with steps that neither an edit nor a fresh start reuses', () => {
  const steps = [
    FIRST,
    call(1200, 900, { replyId: 'second' }),
    rewound(null),
    call(9, 0),
    frame(),
    call(9, 0),
  ]
  const { calls } = exportJson('session', logged(steps))
  expect(calls.map(({ step }) => step)).toEqual([0, 1, 2, 3])
  expect(calls[1]).toEqual({
    call_id: 'second',
    step: 1,
    recorded_at: '1970-01-01T00:00:01.500Z',
    source: 'task',
    model: 'a',
    input: 1200,
    cached: 900,
    output: 50,
    first_token_ms: 120,
    tokens_per_second: 30,
    reusable: 1050,
    cause: 'evicted',
    overclaimed: false,
  })
})
