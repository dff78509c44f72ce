/** Takes llama-server's place. Its "model" file says how it behaves, and it logs what it gets beside that file. */
import { appendFileSync, readFileSync } from 'node:fs'
import { json } from 'node:stream/consumers'
import { serveOnLoopback } from './loopback.ts'

const model = process.argv[process.argv.indexOf('--model') + 1] ?? ''
const key = process.env.LLAMA_API_KEY
const log = (entry: object): void => appendFileSync(`${model}.log`, `${JSON.stringify(entry)}\n`)

log({ pid: process.pid, args: process.argv.slice(2), key })
if (readFileSync(model, 'utf8') === 'broken') {
  console.error('error loading model: bad magic')
  process.exit(1)
}
const { url } = await serveOnLoopback(async (request, response) => {
  const send = (status: number, body: object): void =>
    void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  if (request.headers.authorization !== `Bearer ${key}`) return send(401, {})
  if (request.url === '/v1/models') return send(200, { data: [{ id: 'stand-in' }] })
  if (request.url !== '/v1/chat/completions') return send(404, {})
  const { messages } = (await json(request)) as { messages: { content: { text?: string }[] }[] }
  const [image, question] = messages[0]?.content ?? []
  log({ image, question: question?.text })
  const behaviour = readFileSync(model, 'utf8')
  if (behaviour === 'dies') process.kill(process.pid, 'SIGKILL')
  if (behaviour === 'hangs') return
  const content = `Seen, for: ${question?.text}`
  send(200, { choices: [{ message: { content }, finish_reason: 'stop' }] })
})
console.error(`srv main: listening on ${url}`)
