import { createServer, type Server, STATUS_CODES } from 'node:http'
import { getRequestListener, type HttpBindings } from '@hono/node-server'
import { type Context, Hono } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import type { Usage } from '../../shared/events.ts'
import type { SessionHost } from '../fleet/host.ts'
import { sameToken } from '../handover/address.ts'
import { type Listener, streamedAnswer, wholeAnswer } from './answer.ts'
import { type Completion, complete } from './complete.ts'
import { ApiError, invalid, toApiError } from './errors.ts'
import { readRequest } from './request.ts'
import type { ApiSessions } from './sessions.ts'

export interface RouteHost {
  host: SessionHost
  sessions: ApiSessions
  token(): string
  modelName(): string | null
  /** Lets the server end the call, and wait for that, when it closes. */
  track(controller: AbortController, call: Promise<unknown>): void
  onSpent(usage: Usage): void
  onFailure(error: ApiError): void
}

type Env = { Bindings: HttpBindings }

const MAX_BODY_MB = 4
const MAX_HEADERS_KB = 16
const SESSION_HEADER = 'x-session-id'
const HUNG_UP = new ApiError(400, 'client_closed_request', 'The client hung up before the reply had ended.')

/** What never reaches a route, since it is no sound HTTP, gets OpenAI's error shape too. */
export function apiServer(api: RouteHost): Server {
  const malformed = new ApiError(
    400,
    'invalid_request',
    'The request is not valid HTTP, or has no valid Host header.',
  )
  const tooLarge = new ApiError(431, 'request_too_large', `The headers are larger than ${MAX_HEADERS_KB} KB.`)
  const listener = getRequestListener(routes(api).fetch, {
    // By default it replaces `Request` and `Response` for the whole process.
    overrideGlobalObjects: false,
    errorHandler() {
      api.onFailure(malformed)
      return Response.json(malformed.body, { status: malformed.status })
    },
  })
  const server = createServer({ maxHeaderSize: MAX_HEADERS_KB * 1024, requireHostHeader: false }, listener)
  return server.on('clientError', ({ code = '' }: NodeJS.ErrnoException, socket) => {
    // The last is a client that hung up halfway through its request.
    if (socket.writable && code.startsWith('HPE_') && code !== 'HPE_INVALID_EOF_STATE') {
      const error = code === 'HPE_HEADER_OVERFLOW' ? tooLarge : malformed
      const body = JSON.stringify(error.body)
      const head = `content-type: application/json\r\ncontent-length: ${body.length}\r\nconnection: close`
      socket.write(`HTTP/1.1 ${error.status} ${STATUS_CODES[error.status]}\r\n${head}\r\n\r\n${body}`)
      api.onFailure(error)
    }
    socket.destroy()
  })
}

function routes(api: RouteHost): Hono<Env> {
  const { host, sessions } = api
  const app = new Hono<Env>()
  const onFailure = (error: ApiError): void => void (error === HUNG_UP || api.onFailure(error))

  function refuse(c: Context<Env>, error: ApiError): Response {
    onFailure(error)
    // OpenAI's clients would otherwise try again at once, against a ceiling that holds for the day.
    if (error.status === 429) c.header('x-should-retry', 'false')
    if (error.status === 401) c.header('www-authenticate', 'Bearer')
    return c.json(error.body, error.status)
  }

  app.onError((error, c) => refuse(c, c.env.incoming.errored ? HUNG_UP : toApiError(error)))
  app.notFound((c) => {
    const message = `There is no route ${c.req.method} ${c.req.path.slice(0, 100)}. The routes are GET /v1/models, POST /v1/chat/completions and GET /v1/sessions.`
    return refuse(c, new ApiError(404, 'unknown_url', message))
  })
  app.use((c, next) => {
    checkCaller(c, api.token())
    return next()
  })

  app.get('/v1/models', (c) => {
    const id = api.modelName()
    const data = id === null ? [] : [{ id, object: 'model', created: 0, owned_by: 'flotilla' }]
    return c.json({ object: 'list', data })
  })
  app.get('/v1/sessions', (c) => c.json({ object: 'list', data: sessions.index.list() }))
  app.get('/v1/sessions/:id{.+}', (c) => c.json(sessions.index.read(c.req.param('id'))))

  const tooLarge = new ApiError(413, 'request_too_large', `The body is larger than ${MAX_BODY_MB} MB.`)
  const limit = bodyLimit({ maxSize: MAX_BODY_MB * 2 ** 20, onError: (c) => refuse(c, tooLarge) })
  app.post('/v1/chat/completions', limit, async (c) => {
    const controller = new AbortController()
    const { outgoing } = c.env
    outgoing.once('close', () => outgoing.writableEnded || controller.abort(HUNG_UP))
    const explicit = c.req.header(SESSION_HEADER) || null
    if (explicit !== null && !/^[ -~]{1,200}$/.test(explicit))
      throw invalid(SESSION_HEADER, 'must be at most 200 printable ASCII characters')
    if (explicit !== null) c.header(SESSION_HEADER, explicit)
    const request = readRequest(await c.req.text())
    const origin = sessions.group(
      explicit,
      request.history.prefixes,
      host.settings().settings.api_infer_sessions,
    )
    if (origin) c.header(SESSION_HEADER, origin.name)

    function run(listener: Listener): Promise<Completion> {
      const call = complete(host, sessions, {
        request,
        origin,
        controller,
        onSpent: api.onSpent,
        ...listener,
      })
      api.track(controller, call)
      return call
    }

    if (!request.stream) return c.json(await wholeAnswer(run))
    const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' }
    return c.body(await streamedAnswer(request, run, onFailure), 200, headers)
  })

  return app
}

/** A web page can reach loopback too: under its own origin, or under a name of its own that it points here. */
function checkCaller({ req, env }: Context<Env>, token: string): void {
  const { localPort } = env.incoming.socket
  const own = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${localPort}`))
  const [host, origin] = [req.header('host')?.toLowerCase(), req.header('origin')?.toLowerCase()]
  if (!own.some((url) => url.host === host))
    throw new ApiError(
      403,
      'foreign_host',
      `The Host header must be 127.0.0.1:${localPort} or localhost:${localPort}.`,
    )
  if (origin !== undefined && !own.some((url) => url.origin === origin))
    throw new ApiError(
      403,
      'foreign_origin',
      'A request with a foreign Origin header, as a web page sends, is refused.',
    )
  const shown = /^Bearer +(.+)$/i.exec(req.header('authorization') ?? '')?.[1]
  if (shown !== undefined && sameToken(shown, token)) return
  const why =
    shown === undefined ? 'The request has no "Authorization: Bearer TOKEN" header.' : 'The token is wrong.'
  throw new ApiError(401, 'invalid_api_key', `${why} Flotilla's Settings show it, under Local API.`)
}
