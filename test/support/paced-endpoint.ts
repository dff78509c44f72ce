/** An OpenAI-style server on loopback that writes its replies at a set pace. */
import { json } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { type LoopbackServer, serveOnLoopback } from './loopback.ts'
import { type ChatRequest, SCRIPTED_MODEL } from './scripted-endpoint.ts'

export interface PacedReply {
  text: string
  /** The size of a chunk. */
  chars: number
  chunksPerSecond: number
}

/** Answers each request with the reply whose prompt is in its last message. `writing` counts the replies under way. */
export async function startPacedEndpoint(
  replies: Record<string, PacedReply>,
): Promise<LoopbackServer & { writing(): number }> {
  let writing = 0
  const server = await serveOnLoopback(async (request, response) => {
    if (request.url === '/v1/models')
      return void response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ data: [{ id: SCRIPTED_MODEL }] }))
    if (request.url !== '/v1/chat/completions') return void response.writeHead(404).end()
    const { messages } = (await json(request)) as ChatRequest
    const reply = Object.entries(replies).find(([prompt]) => messages.at(-1)?.content.includes(prompt))?.[1]
    if (reply === undefined) return void response.writeHead(400).end()
    const { text, chars, chunksPerSecond } = reply
    const send = (choice: object): boolean =>
      response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    writing += 1
    response.once('close', () => {
      writing -= 1
    })
    const start = performance.now()
    for (let chunk = 0; chunk * chars < text.length && !response.destroyed; chunk++) {
      const early = start + (chunk * 1000) / chunksPerSecond - performance.now()
      if (early > 0) await setTimeout(early)
      send({ delta: { content: text.slice(chunk * chars, (chunk + 1) * chars) } })
    }
    send({ delta: {}, finish_reason: 'stop' })
    response.end('data: [DONE]\n\n')
  })
  return { ...server, url: `${server.url}/v1`, writing: () => writing }
}
