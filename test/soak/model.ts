/** The endpoint. A prompt lists its steps, as in `t7 writer: read write`, and each turn takes the next. */
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { type LoopbackServer, serveOnLoopback } from '../support/loopback.ts'
import { call, SCRIPTED_MODEL, type ScriptedReply, sendReply } from '../support/scripted-endpoint.ts'
import { EDITED, END, RUNS, WRITTEN, writtenBy } from './project.ts'
import type { Random } from './random.ts'
import type { Witness } from './witness.ts'

interface Said {
  role: string
  content: string | { text?: string }[]
}

const STEPS = {
  read: () => call('read', { path: WRITTEN, limit: 1 }),
  peek: () => call('read', { path: EDITED, limit: 1 }),
  write: (tag) => call('write', { path: WRITTEN, content: writtenBy(tag) }),
  edit: (tag) => call('edit', { path: EDITED, old: END, new: `${tag}\n${END}` }),
  run: (tag) => call('shell', { command: `echo ${tag} >> ${RUNS}; sleep 0.3 & wait` }),
  job: (tag) => call('shell', { command: `echo ${tag} >> ${RUNS}; sleep 600`, background: true }),
  daemon: (tag) => call('shell', { command: `echo ${tag} >> ${RUNS}; (nohup sleep 600 >/dev/null 2>&1 &)` }),
  question: (tag) => call('ask-user', { question: `${tag}?` }),
  delegate: (tag) => call('delegate', { task: `${tag} child: run` }),
} satisfies Record<string, (tag: string) => ScriptedReply>

export type Step = keyof typeof STEPS

const PROMPT = /^t\d+ \w+:(.*)$/gm
/** Large enough that no conversation is compacted. */
const WINDOW = 4_000_000

const textOf = ({ content }: Said): string =>
  typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('\n')

function nextStep(messages: Said[]): Step | undefined {
  const prompts = messages.map((said) =>
    said.role === 'user' ? [...textOf(said).matchAll(PROMPT)].at(-1)?.[1] : undefined,
  )
  const last = prompts.findLastIndex((steps) => steps !== undefined)
  const done = messages.slice(last).filter(({ role }) => role === 'assistant').length
  return prompts[last]?.match(/\w+/g)?.[done] as Step | undefined
}

export function startModel(witness: Witness, random: Random): Promise<LoopbackServer> {
  function replyTo(messages: Said[]): ScriptedReply {
    for (const [index, said] of messages.entries()) {
      const next = messages[index + 1]
      if (said.role === 'assistant')
        witness.replies.set(textOf(said), next?.role === 'tool' ? textOf(next) : undefined)
    }
    const step = nextStep(messages)
    // A turn that is asked for again gets a new tag, so only the app can run one twice.
    const tag = witness.tag()
    // Some replies stay open for long enough that their streamed text is stored.
    const pass = (): Promise<void> => sleep(random.oneIn(20) ? 1_300 : random.between(10, 120))
    return {
      text: `${tag} is a reply that comes in several pieces.`,
      ...(step && STEPS[step](tag)),
      gate: { pass },
    }
  }

  return serveOnLoopback((request, response) => {
    if (request.url === '/v1/models')
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ data: [{ id: SCRIPTED_MODEL, max_model_len: WINDOW }] }))
    else if (request.url === '/v1/chat/completions')
      json(request)
        .then((body) => sendReply(response, replyTo((body as { messages: Said[] }).messages)))
        .catch(() => response.destroy())
    else response.writeHead(404).end()
  })
}
