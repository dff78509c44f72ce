import OpenAI from 'openai'
import { onTestFinished } from 'vitest'
import type { IndexedSession } from '../../../main/api/call-index.ts'
import { LocalApi } from '../../../main/api/local-api.ts'
import type { TranscriptItem } from '../../../shared/transcript.ts'
import { applyToTranscript } from '../../../shared/transcript.ts'
import type { ScriptedReply } from '../../support/scripted-engine.ts'
import { openScriptedFleet } from '../../support/scripted-fleet.ts'

export const user = (content: string) => ({ role: 'user', content }) as const
export const assistant = (content: string) => ({ role: 'assistant', content }) as const

/** The real server, fleet and store over a scripted engine. Past its script, the engine says "Fine.". */
export async function apiBench(replies: ScriptedReply[] = [], { infer = false } = {}) {
  const bench = openScriptedFleet()
  bench.engine.reply = () => replies.shift() ?? { text: 'Fine.' }
  Object.assign(bench.settings, {
    api: true,
    api_port: 0,
    api_infer_sessions: infer,
    model: '/m/Small-1B.gguf',
  })
  let api: LocalApi
  const logged: string[] = []
  async function open(): Promise<void> {
    api = new LocalApi(bench.fleet, (text) => logged.push(text))
    await api.review()
  }
  await open()
  onTestFinished(async () => {
    await api.close()
    await bench.dispose()
    if (logged.length > 0) throw new Error(logged.join('\n'))
  })
  const send = (path: string, init: RequestInit = {}): Promise<Response> =>
    fetch(api.status.url + path, {
      ...init,
      headers: { authorization: `Bearer ${api.status.token}`, ...init.headers },
    })
  const post = (body: object | string, session?: string, signal?: AbortSignal): Promise<Response> =>
    send('/chat/completions', {
      method: 'POST',
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: session === undefined ? {} : { 'x-session-id': session },
      signal,
    })
  return {
    bench,
    send,
    post,
    api: () => api,
    client: () => new OpenAI({ baseURL: api.status.url, apiKey: api.status.token, maxRetries: 0 }),
    /** Returns the session that the call was given. */
    async chat(messages: object[], session?: string): Promise<string | null> {
      const response = await post({ messages }, session)
      const text = await response.text()
      if (!response.ok) throw new Error(text)
      return response.headers.get('x-session-id')
    },
    read: async (id: string) =>
      (await send(`/sessions/${encodeURIComponent(id)}`)).json() as Promise<IndexedSession>,
    list: async () => ((await (await send('/sessions')).json()) as { data: IndexedSession[] }).data,
    count: (table: string) => bench.db.prepare(`SELECT count(*) FROM ${table}`).pluck().get() as number,
    transcript: (id: string): string[] =>
      bench.store
        .events(id)
        .reduce<readonly TranscriptItem[]>(applyToTranscript, [])
        .map((item) => ('text' in item ? item.text : item.kind)),
    async restart(): Promise<void> {
      await api.close()
      await bench.restart()
      await open()
    },
  }
}
