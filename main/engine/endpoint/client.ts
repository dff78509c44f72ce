import OpenAI, { APIError } from 'openai'
import { FlotillaError } from '../../../shared/errors.ts'
import { MAX_TIMER_MS } from '../../base/waiting.ts'
import { baseUrl } from './base-url.ts'
import { directFetch } from './direct-fetch.ts'

/** The `openai` client, cut off from its `OPENAI_*` variables, its retries and its timeouts. */
export class EndpointClient extends OpenAI {
  readonly hasKey: boolean

  constructor(url: string, apiKey?: string) {
    const key = apiKey?.trim()
    if (key && /[^ -~]/.test(key))
      throw new FlotillaError('endpoint', 'The key holds characters that no key has. Copy it again.')
    super({
      baseURL: baseUrl(url),
      // The library insists on a key, but none of its headers are sent.
      apiKey: 'unused',
      fetch: directFetch({
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        'user-agent': 'Flotilla',
        ...(key && { authorization: `Bearer ${key}` }),
      }),
      maxRetries: 0,
      // Only Stop ends the wait for a slow server.
      timeout: MAX_TIMER_MS,
      logLevel: 'off',
    })
    this.hasKey = Boolean(key)
  }

  /** The library keeps only a body's `error` field, while vLLM and SGLang put the message beside it. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const fields: { error?: unknown; detail?: unknown } = typeof body === 'object' && body ? body : {}
    return APIError.generate(status, { error: fields.error ?? fields.detail ?? body }, text, headers)
  }
}
