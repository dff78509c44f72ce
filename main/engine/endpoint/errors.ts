/**
 * Turns whatever went wrong with a server into one line that names the cause and the next step.
 * The cause comes before the address, since the rail shows only the first words.
 */
import { APIConnectionError, APIConnectionTimeoutError, APIError } from 'openai'
import { FlotillaError, messageOf } from '../../../shared/errors.ts'
import type { EndpointClient } from './client.ts'

const OVERFLOW =
  /exceed\w*[ _](the )?(\w+ )?context|context[ _](length|size|window).*exceed|maximum (context|model) length|context length of only|longer than the model's context|context (the )?overflow|(prompt|input) is too long|max_(completion_)?tokens'? is too large/i
const UNKNOWN_MODEL = /model.*(not[ _]found|not exist)|(unknown|invalid|no such) model/i

/** `models` is what the server lists, for when it does not know the one asked for. */
export function endpointError(error: unknown, client: EndpointClient, models: string[] = []): FlotillaError {
  if (error instanceof FlotillaError) return error
  if (error instanceof APIConnectionError) return unreachable(error, client)
  if (error instanceof APIError) return refusal(error, client, models)
  if (error instanceof SyntaxError) return notAnApi(client)
  return cutOff(client, error)
}

export function notAnApi(client: EndpointClient): FlotillaError {
  return failure(`No OpenAI-style API answered at ${client.baseURL}. ${addressHint(client)}`)
}

export function cutOff({ baseURL }: EndpointClient, cause?: unknown): FlotillaError {
  return failure(
    `The reply broke off in the middle. Check that the server at ${baseURL} is still running.`,
    cause,
  )
}

export function failure(message: string, cause?: unknown): FlotillaError {
  return new FlotillaError('endpoint', message, { cause })
}

function unreachable(error: APIConnectionError, client: EndpointClient): FlotillaError {
  const say = (message: string): FlotillaError => failure(message, error)
  const url = client.baseURL
  if (error instanceof APIConnectionTimeoutError)
    return say(`No answer in time from ${url}. Check that the server is running, and the address.`)
  const code = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? oneLine(messageOf(error.cause))
  if (code === 'ECONNREFUSED')
    return say(`Nothing is listening at ${url}. Start the server, or check the address.`)
  if (code === 'ECONNRESET' || code === 'EPIPE')
    return say(
      `The server closed the connection without answering. Check that it is still running at ${url}.`,
    )
  if (/CERT|SIGNATURE/.test(code))
    return say(`Untrusted certificate (${code}) at ${url}. Name its issuer's file in NODE_EXTRA_CA_CERTS.`)
  if (/EPROTO|SSL/.test(code)) return say(`No https is spoken at ${url}. Try http:// instead.`)
  if (code.startsWith('HPE_')) return notAnApi(client)
  return say(`No connection (${code}) to ${url}. Check the address and your network.`)
}

function refusal(error: APIError, client: EndpointClient, models: string[]): FlotillaError {
  const say = (message: string): FlotillaError => failure(message, error)
  const url = client.baseURL
  const { status = 0 } = error
  const said = typeof error.error === 'string' ? error.error : error.message.replace(`${status} `, '')
  const words = /^\s*<|\(no body\)$/.test(said) ? '' : oneLine(said)
  const clues = `${error.type} ${error.code} ${said}`
  if (status === 401 || status === 403)
    return say(
      client.hasKey
        ? `The server refused the key (${status}). Check the key under Models, Endpoints, or FLOTILLA_API_KEY, for ${url}.`
        : `The server needs a key (${status}). Set FLOTILLA_API_KEY, or enter one under Models, Endpoints, for ${url}.`,
    )
  if (words && OVERFLOW.test(clues))
    return new FlotillaError(
      'context',
      `The conversation no longer fits in the server's window (${words}). Make a fresh start, or give the server a larger window.`,
    )
  if (words && UNKNOWN_MODEL.test(clues)) {
    const offer =
      models.length > 0
        ? ` It has ${models.slice(0, 8).join(', ')}${models.length > 8 ? ' and more' : ''}.`
        : ''
    return say(`No such model on the server at ${url} (${words}).${offer}`)
  }
  if (status === 404 || status === 405)
    return say(`No API at that path (${status}): ${url}. ${addressHint(client)}`)
  const location = status >= 300 && status < 400 && error.headers?.get('location')
  if (location)
    return say(`The server redirects to ${oneLine(location)}. Use that address in place of ${url}.`)
  return say(
    `Server error${status ? ` (${status})` : ''}${words ? `: ${words}` : ''}. Check the server at ${url}.`,
  )
}

function addressHint({ baseURL }: EndpointClient): string {
  return baseURL.endsWith('/v1') ? 'Check the address and the port.' : `Try ${baseURL}/v1 instead.`
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim().slice(0, 300).replace(/\.$/, '')
}
