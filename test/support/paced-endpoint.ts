/** An OpenAI-style server on loopback that writes its replies at a set pace. */
import { json } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { type LoopbackServer, serveOnLoopback } from './loopback.ts'
import type { ChatRequest } from './scripted-endpoint.ts'

export interface PacedReply {
  text: string
  /** The size of a chunk. */
  chars: number
  chunksPerSecond: number
}

/** Answers each request with the reply that its last message names. */
export async function startPacedEndpoint(replies: Record<string, PacedReply>): Promise<LoopbackServer> {
  const server = await serveOnLoopback(async (request, response) => {
    if (request.url !== '/v1/chat/completions') return void response.writeHead(404).end()
    const { messages } = (await json(request)) as ChatRequest
    const named = messages.flatMap(({ content }) => replies[content] ?? []).at(-1)
    const { text, chars, chunksPerSecond } = named ?? { text: 'Done.', chars: 5, chunksPerSecond: 1 }
    const send = (choice: object): boolean =>
      response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const start = performance.now()
    for (let chunk = 0; chunk * chars < text.length && !response.destroyed; chunk++) {
      const early = start + (chunk * 1000) / chunksPerSecond - performance.now()
      if (early > 0) await setTimeout(early)
      send({ delta: { content: text.slice(chunk * chars, (chunk + 1) * chars) } })
    }
    send({ delta: {}, finish_reason: 'stop' })
    response.end('data: [DONE]\n\n')
  })
  return { ...server, url: `${server.url}/v1` }
}
